import { INVALID_REQUEST, PARSE_ERROR, readRequestBody } from "@modelcontextprotocol/server";
import { Refusal } from "./refusal.ts";

/** Validators and JSON.stringify recurse, and would overflow the stack on far deeper data. */
const DEEPEST = 100;

function isDeeperThan(value: unknown, levels: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return levels === 0 || Object.values(value).some((child) => isDeeperThan(child, levels - 1));
}

async function readText(request: Request, maxBytes: number): Promise<string | undefined> {
  const length = request.headers.get("content-length");
  if (Number(length) > maxBytes) return undefined;
  // HTTP ends the body at the declared length, and reading it whole is far quicker than through a stream.
  if (length !== null && !request.headers.has("transfer-encoding")) return request.text();
  const read = await readRequestBody(request, maxBytes);
  return read.tooLarge ? undefined : read.text;
}

async function parse(request: Request, maxBytes: number): Promise<unknown> {
  try {
    const text = await readText(request, maxBytes);
    if (text !== undefined) return JSON.parse(text);
  } catch {
    throw new Refusal(400, "Parse error: the request body is not valid JSON.", {}, PARSE_ERROR);
  }
  throw new Refusal(413, `The request body is over ${maxBytes} bytes (limits.bodyBytes).`);
}

/** The request's JSON. `parsed` is what a framework before us has made of it, if that took the body. */
export async function readBody(request: Request, maxBytes: number, parsed?: unknown): Promise<unknown> {
  const isTooLarge = Number(request.headers.get("content-length")) > maxBytes;
  const body = parsed === undefined || isTooLarge ? await parse(request, maxBytes) : parsed;
  if (isDeeperThan(body, DEEPEST))
    throw new Refusal(400, `The request body is nested more than ${DEEPEST} levels deep.`, {}, INVALID_REQUEST);
  return body;
}
