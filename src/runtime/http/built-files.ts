import { FILES_FOLDER, servedNameIn } from "../../protocol/served-files.ts";
import type { Runtime } from "../runtime.ts";
import { sendFile } from "./send-file.ts";

/** A file's name holds a hash of its content. */
const IMMUTABLE = "public, max-age=31536000, immutable";

/** Answers a request for one of the build's large files. Returns undefined for any other. */
export function serveBuiltFile(
  { widgets, report }: Runtime,
  request: Request,
  url: URL,
): Promise<Response> | undefined {
  const name = servedNameIn(url.pathname);
  const { files } = widgets;
  const type = name && files?.types[name];
  if (!files || !type) return undefined;
  const send = async (): Promise<Response> =>
    sendFile(request, { path: new URL(`${FILES_FOLDER}/${name}`, files.serverFile), type, cacheControl: IMMUTABLE });
  return send().catch((cause: unknown) => {
    const fix = "Deploy all of dist. Where the server has no disk, have the platform serve that folder.";
    report({ type: "error", error: new Error(`Cannot read dist/${FILES_FOLDER}/${name}. ${fix}`, { cause }) });
    return new Response("This file was not deployed with the server.", { status: 404 });
  });
}
