import { lookup } from "mrmime";
import { FILES_FOLDER, servedNameIn } from "../../protocol/served-files.ts";
import type { Runtime } from "../runtime.ts";
import { sendFile } from "./send-file.ts";

/** A file's name holds a hash of its content. */
const IMMUTABLE = "public, max-age=31536000, immutable";

/**
 * Answers a request for a widget's large file, and returns undefined for any other. Another build's files are served
 * too if they are in the folder, as hosts keep widgets that use them.
 */
export function serveBuiltFile(
  { widgets, report }: Runtime,
  request: Request,
  url: URL,
): Promise<Response> | undefined {
  const name = servedNameIn(url.pathname);
  const { files } = widgets;
  if (!files || !name) return undefined;
  const type = lookup(name) ?? "application/octet-stream";
  const send = async (): Promise<Response> =>
    sendFile(request, { path: new URL(`${FILES_FOLDER}/${name}`, files.serverFile), type, cacheControl: IMMUTABLE });
  return send().catch((cause: unknown) => {
    if (name in files.types) {
      const fix = "Deploy all of dist. Where the server has no disk, have the platform serve that folder.";
      report({ type: "error", error: new Error(`Cannot read dist/${FILES_FOLDER}/${name}. ${fix}`, { cause }) });
    }
    // Another copy of the server may have it, so a CDN must not remember this.
    const headers = { "cache-control": "no-store" };
    return new Response("This file was not deployed with the server.", { status: 404, headers });
  });
}
