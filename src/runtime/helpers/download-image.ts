import { guardedGet } from "./guarded-get.ts";

export interface ImageOptions {
  /** For the whole download, redirects included. Default: 5,000. */
  timeoutMs?: number;
  /** Default: 500,000. The data URL is a third longer. */
  maxBytes?: number;
  /** Default: PNG, JPEG, GIF, WebP and AVIF. */
  types?: readonly string[];
  /** Admits loopback and private addresses: all of them, or for the hosts named, such as "images.internal:8080". */
  allowPrivate?: boolean | readonly string[];
  signal?: AbortSignal;
}

/** Not SVG, which can hold scripts. */
const TYPES = ["image/png", "image/jpeg", "image/gif", "image/webp", "image/avif"];
const MAX_REDIRECTS = 5;

async function follow(
  start: URL,
  accept: string,
  { allowPrivate }: ImageOptions,
  signal: AbortSignal,
): Promise<Response> {
  let url = start;
  for (let redirects = 0; redirects <= MAX_REDIRECTS; redirects++) {
    if (!/^https?:$/.test(url.protocol) || url.username || url.password)
      throw new Error("only http and https URLs without credentials are fetched");
    const isAllowed = Array.isArray(allowPrivate) ? allowPrivate.includes(url.host) : allowPrivate === true;
    const response = await guardedGet(url, { accept, allowPrivate: isAllowed, signal });
    const location = response.status >= 300 && response.status < 400 && response.headers.get("location");
    if (!location) return response;
    url = new URL(location, url);
  }
  throw new Error(`it redirects more than ${MAX_REDIRECTS} times`);
}

async function download(url: URL, options: ImageOptions, signal: AbortSignal): Promise<string> {
  const { maxBytes = 500_000, types = TYPES } = options;
  const { status, headers, body } = await follow(url, types.join(", "), options, signal);
  if (status !== 200) throw new Error(`the server answered ${status}`);
  const type = headers.get("content-type")?.split(";")[0]?.trim().toLowerCase() ?? "";
  if (!types.includes(type)) throw new Error(`its type is not one of ${types.join(", ")}`);
  const tooLarge = new Error(`it is over ${maxBytes} bytes`);
  if (Number(headers.get("content-length")) > maxBytes) throw tooLarge;
  let binary = "";
  for await (const chunk of body ?? []) {
    if (!(binary.length + chunk.length <= maxBytes)) throw tooLarge;
    for (const byte of chunk) binary += String.fromCharCode(byte);
  }
  if (!binary) throw new Error("it is empty");
  return `data:${type};base64,${btoa(binary)}`;
}

export async function downloadImage(text: string, options: ImageOptions): Promise<string> {
  if (!URL.canParse(text)) throw new Error("Cannot load the image: its address is not a URL.");
  const url = new URL(text);
  const { timeoutMs = 5000 } = options;
  const own = new AbortController();
  const signal = options.signal ? AbortSignal.any([own.signal, options.signal]) : own.signal;
  const timer = setTimeout(() => own.abort(new Error(`it took more than ${timeoutMs} ms`)), timeoutMs);
  try {
    signal.throwIfAborted();
    // A name lookup cannot be aborted, only left behind.
    const aborted = new Promise<never>((_, reject) => signal.addEventListener("abort", () => reject(signal.reason)));
    return await Promise.race([aborted, download(url, options, signal)]);
  } catch (cause) {
    // Only the host is named, as the rest of a URL may be signed.
    throw new Error(`Cannot load the image from ${url.host || url.protocol}: ${(cause as Error).message}.`, { cause });
  } finally {
    clearTimeout(timer);
    own.abort();
  }
}
