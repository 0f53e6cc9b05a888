import { INVALID_REQUEST, PARSE_ERROR, readRequestBody } from "@modelcontextprotocol/server";
import { HttpError } from "./http-error.ts";

/** Validators and JSON.stringify recurse, and would overflow the stack on far deeper data. */
const MAX_DEPTH = 100;

/** A value such as `{}` takes 3 bytes to send, and a hundred times that in memory once it is parsed and validated. */
const BYTES_PER_VALUE = 64;
const VALUES_ALWAYS_ALLOWED = 65_536;

/** Counts the commas and opening brackets outside strings, without building anything. */
function countValues(json: string): number {
  let count = 0;
  let isInString = false;
  for (let index = 0; index < json.length; index++) {
    const character = json[index];
    if (character === "\\") index++;
    else if (character === '"') isInString = !isInString;
    else if (!isInString && (character === "," || character === "[" || character === "{")) count++;
  }
  return count;
}

function assertFewValues(json: string, maxBytes: number): void {
  const most = Math.max(VALUES_ALWAYS_ALLOWED, Math.floor(maxBytes / BYTES_PER_VALUE));
  const count = json.length > most ? countValues(json) : 0;
  if (count <= most) return;
  const fix = `Send fewer, or raise limits.bodyBytes in defineApp to at least ${count * BYTES_PER_VALUE}.`;
  throw new HttpError(413, `The request body holds more than ${most} JSON values. ${fix}`);
}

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
    if (text === undefined) throw new HttpError(413, `The request body is over ${maxBytes} bytes (limits.bodyBytes).`);
    assertFewValues(text, maxBytes);
    return JSON.parse(text);
  } catch (error) {
    if (error instanceof HttpError) throw error;
    throw new HttpError(400, "Parse error: the request body is not valid JSON.", {}, PARSE_ERROR);
  }
}

/** The request's JSON. `parsed` is what a framework before us has made of it, if that took the body. */
export async function readBody(request: Request, maxBytes: number, parsed?: unknown): Promise<unknown> {
  const isTooLarge = Number(request.headers.get("content-length")) > maxBytes;
  const body = parsed === undefined || isTooLarge ? await parse(request, maxBytes) : parsed;
  if (isDeeperThan(body, MAX_DEPTH))
    throw new HttpError(400, `The request body is nested more than ${MAX_DEPTH} levels deep.`, {}, INVALID_REQUEST);
  return body;
}
