import parseRange from "range-parser";
import { builtIn } from "../targets/built-in.ts";
import { preflightHeaders } from "./cors.ts";

export interface FileToSend {
  path: string | URL;
  type: string;
  cacheControl: string;
}

/** A widget's origin depends on its host, and may be "null". Fonts and `fetch` need CORS headers. */
const SHARED = {
  "access-control-allow-origin": "*",
  "access-control-expose-headers": "accept-ranges, content-range",
  "cross-origin-resource-policy": "cross-origin",
  "x-content-type-options": "nosniff",
};

function withoutBody(status: number, headers: Record<string, string> = {}): Response {
  return new Response(null, { status, headers: { ...SHARED, ...headers } });
}

/** Answers anyone with a file, or with the one range of it that a media player asks for. Rejects if it is missing. */
export async function sendFile({ method, headers }: Request, file: FileToSend): Promise<Response> {
  if (method === "OPTIONS") return withoutBody(204, preflightHeaders(headers.get("access-control-request-headers")));
  if (method !== "GET" && method !== "HEAD") return withoutBody(405, { allow: "GET, HEAD, OPTIONS" });
  const fs = builtIn("node:fs");
  const { size } = await fs.promises.stat(file.path);
  const ranges = parseRange(size, headers.get("range") ?? "", { combine: true });
  if (ranges === -1) return withoutBody(416, { "content-range": `bytes */${size}` });

  const range = ranges !== -2 && ranges.type === "bytes" && ranges.length === 1 ? ranges[0] : undefined;
  const status = range ? 206 : 200;
  const described = {
    "content-type": file.type,
    "content-length": String(range ? range.end - range.start + 1 : size),
    "cache-control": file.cacheControl,
    "accept-ranges": "bytes",
    ...(range && { "content-range": `bytes ${range.start}-${range.end}/${size}` }),
  };
  if (method === "HEAD") return withoutBody(status, described);
  const body = builtIn("node:stream").Readable.toWeb(fs.createReadStream(file.path, range));
  return new Response(body as ReadableStream, { status, headers: { ...SHARED, ...described } });
}
