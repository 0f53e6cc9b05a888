const MAX_TEXT = 2000;

/** Told by its tag, as `instanceof` fails for an error of another window, such as one from `parent.postMessage`. */
export function isError(value: unknown): value is Error {
  return /^\[object (Error|DOMException)\]$/.test(Object.prototype.toString.call(value)) || value instanceof Error;
}

/** For the values that JSON would show as `{}` or refuse. */
function spellOut(_key: string, value: unknown): unknown {
  if (isError(value)) return `${value.name}: ${value.message}`;
  if (value instanceof Map || value instanceof Set) return [...value];
  if (value instanceof Element) return value.outerHTML;
  if (value instanceof Response) return `Response ${value.status} from ${value.url}`;
  if (value instanceof Event) {
    const { type, target } = value;
    return `${type} event of ${target instanceof Element ? target.outerHTML : target?.constructor.name}`;
  }
  return typeof value === "bigint" || value instanceof RegExp ? String(value) : value;
}

function textOf(value: unknown): string {
  try {
    const spelt = spellOut("", value);
    return typeof spelt === "object" ? JSON.stringify(spelt, spellOut) : String(spelt);
  } catch {
    // It refers to itself.
    return `an object with the keys ${Object.keys(value as object).join(", ")}`;
  }
}

/** Anything that a page throws or logs, as text. */
export function describe(...values: unknown[]): string {
  return values.map(textOf).join(" ").slice(0, MAX_TEXT);
}
