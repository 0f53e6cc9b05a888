// Values as text, in the notation of Chromium's console. Like that, it runs none of their getters.

const MAX_DEPTH = 6;
const MAX_ITEMS = 100;
/** A store or a scene graph would otherwise freeze the widget that logs it. */
const MAX_OBJECTS = 2000;
const MAX_TEXT = 2000;

/** Checks the tag, as `instanceof` fails for an error of another window, such as one from `parent.postMessage`. */
export function isError(value: unknown): value is Error {
  return /^\[object (Error|DOMException)\]$/.test(Object.prototype.toString.call(value)) || value instanceof Error;
}

export function truncate(text: string, length: number = MAX_TEXT): string {
  if (text.length <= length) return text;
  return `${text.slice(0, length)}… (${(text.length - length).toLocaleString("en-US")} more characters)`;
}

function quoted(text: string): string {
  const json = JSON.stringify(text);
  return text.includes("'") ? json : `'${json.slice(1, -1).replaceAll('\\"', '"')}'`;
}

/** A short form for built-in objects whose own properties say little. */
function summary(value: object): string | undefined {
  if (isError(value)) return value.message ? `${value.name}: ${value.message}` : value.name;
  if (value instanceof RegExp || value instanceof Date) return String(value);
  if (value instanceof Element) return value.outerHTML;
  if (value instanceof URL) return `URL {href: ${quoted(value.href)}}`;
  if (value instanceof Response) return `Response {status: ${value.status}, url: ${quoted(value.url)}}`;
  if (value instanceof ArrayBuffer) return `ArrayBuffer(${value.byteLength})`;
  if (value === window) return "Window";
  if (!(value instanceof Event)) return undefined;
  const { type, target } = value;
  const source = target instanceof Element ? target.outerHTML : (target?.constructor.name ?? null);
  return `${value.constructor.name} {type: ${quoted(type)}, target: ${source}}`;
}

function listed<Item>(items: Iterable<Item>, show: (item: Item) => string): string {
  const shown: string[] = [];
  for (const item of items) {
    if (shown.length === MAX_ITEMS) return [...shown, "…"].join(", ");
    shown.push(show(item));
  }
  return shown.join(", ");
}

function contents(value: object, show: (inner: unknown) => string): string {
  const name: string = Object.getPrototypeOf(value)?.constructor?.name ?? "Object";
  if (value instanceof Map) return `${name}(${value.size}) {${listed(value, (pair) => pair.map(show).join(" => "))}}`;
  if (value instanceof Set) return `${name}(${value.size}) {${listed(value, show)}}`;
  if (Symbol.iterator in value && "length" in value) {
    const label = name === "Array" ? "" : `${name}(${value.length}) `;
    return `${label}[${listed(value as Iterable<unknown>, show)}]`;
  }
  function property(key: string): string {
    const described = Object.getOwnPropertyDescriptor(value, key);
    return `${key}: ${described?.get ? "(...)" : show(described?.value)}`;
  }
  return `${name === "Object" ? "" : `${name} `}{${listed(Object.keys(value), property)}}`;
}

/** A value as it shows inside another, where a string has quotes. */
export function preview(root: unknown): string {
  let objects = 0;
  function show(value: unknown, parents: object[]): string {
    if (typeof value === "string") return quoted(value);
    if (typeof value === "bigint") return `${value}n`;
    if (typeof value === "function") return `ƒ ${value.name}()`;
    if (typeof value !== "object" || value === null) return Object.is(value, -0) ? "-0" : String(value);
    if (parents.includes(value)) return "[Circular]";
    if (parents.length > MAX_DEPTH || ++objects > MAX_OBJECTS) return "{…}";
    try {
      return summary(value) ?? contents(value, (inner) => show(inner, [...parents, value]));
    } catch {
      // A revoked proxy, or the window of another origin.
      return "{…}";
    }
  }
  return show(root, []);
}

/** Anything that a page throws or logs. */
export function describe(value: unknown): string {
  return typeof value === "string" ? value : preview(value);
}

/** Whether a value converts to JSON without loss, and without running the widget's code. */
function isData(root: unknown): boolean {
  let objects = 0;
  function holdsData(value: unknown): boolean {
    if (typeof value === "number") return Number.isFinite(value);
    if (typeof value !== "object" || value === null) return !["bigint", "function", "symbol"].includes(typeof value);
    const isPlain = [Object.prototype, Array.prototype, Date.prototype].includes(Object.getPrototypeOf(value));
    if (!isPlain || ++objects > MAX_OBJECTS) return false;
    return Object.values(Object.getOwnPropertyDescriptors(value)).every((each) => !each.get && holdsData(each.value));
  }
  try {
    return holdsData(root);
  } catch {
    return false;
  }
}

/** As `describe`, but with plain data as JSON. */
export function describeAsJson(value: unknown): string {
  return typeof value === "object" && isData(value) ? JSON.stringify(value) : describe(value);
}

/** JSON where the value is that. A widget's messages can also hold a BigInt, a cycle or nothing. */
export function jsonOrPreview(value: unknown, indent?: number): string {
  try {
    return JSON.stringify(value, null, indent) ?? preview(value);
  } catch {
    return preview(value);
  }
}
