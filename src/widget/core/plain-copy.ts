/** The data as the server will get it. `postMessage` refuses the proxies in which frameworks keep reactive state. */
export function plainCopy<Value extends object | null>(value: Value): Value {
  return JSON.parse(JSON.stringify(value));
}
