// JSON typed straight into the address bar, as the banner shows it. The browser encodes its quotes and spaces, but
// leaves "&", "+" and "#", which mean something else in an address.

const PAYLOAD_START = /[?&]payload=(?=(?:%20)*(?:[{[]|%7B|%5B))/i;
/** Up to the first "&" or "#" that is outside a JSON string. */
const JSON_EXTENT = /^(?:"(?:[^"\\]+|\\.?)*"?|[^"&#]+)*/;
/** Every encoder of a query's values would have replaced one of these. */
const UNENCODED_SYNTAX = /^(?:%20)*[{[]|"[:,]/;

/** The same query with such a payload properly encoded, or undefined if it has none. */
export function encodeRawPayload(query: string): string | undefined {
  const start = PAYLOAD_START.exec(query);
  if (!start || query.slice(0, start.index).includes("#")) return undefined;
  const before = query.slice(0, start.index + start[0].length);
  const rest = query.slice(before.length).replaceAll("%22", '"').replace(/%5C/gi, "\\");
  const payload = JSON_EXTENT.exec(rest)?.[0] ?? "";
  if (!UNENCODED_SYNTAX.test(payload)) return undefined;
  return before + payload.replace(/[&#+]/g, encodeURIComponent) + rest.slice(payload.length);
}
