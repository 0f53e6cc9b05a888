// Code that loads a file fetches its URL. An inlined file has a data: URL, which no host's connect-src allows, so
// those are answered here.
const DATA_URL = /^data:([^,]*?)(;base64)?,([^#]*)/;
const fetchRemote = globalThis.fetch;

/** The URL parser escapes what is not ASCII, as UTF-8. */
const asUrl = (input: string | URL): string => (/^data:/.test(String(input)) ? new URL(input).href : "");

globalThis.fetch = async (input, init): Promise<Response> => {
  const [, type, isBase64, data] = DATA_URL.exec(input instanceof Request ? input.url : asUrl(input)) ?? [];
  if (data === undefined) return fetchRemote(input, init);
  const unescaped = data.replace(/%([\da-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  const binary = isBase64 ? atob(unescaped) : unescaped;
  const bytes = new Uint8Array(binary.length).map((_, index) => binary.charCodeAt(index));
  return new Response(bytes, { headers: { "content-type": type || "text/plain" } });
};
