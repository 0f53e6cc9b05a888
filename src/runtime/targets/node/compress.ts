import { promisify } from "node:util";

const MIN_BYTES = 1024;

/** Gzips a whole JSON reply, off the main thread. A stream passes as it is. */
export async function compress(request: Request, response: Response): Promise<Response> {
  const isWanted = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/i.test(request.headers.get("accept-encoding") ?? "");
  const { status, headers } = response;
  if (!isWanted || headers.get("content-type") !== "application/json") return response;
  const bytes = new Uint8Array(await response.arrayBuffer());
  if (bytes.length < MIN_BYTES) return new Response(bytes, { status, headers });
  const { gzip } = await import("node:zlib");
  const encoded = { ...Object.fromEntries(headers), "content-encoding": "gzip", vary: "accept-encoding" };
  return new Response(await promisify(gzip)(bytes), { status, headers: encoded });
}
