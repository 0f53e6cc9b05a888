// A worker runs the next version too, if the last has left nothing behind. It sees most traces for itself
// (dev/upstream/worker/traces.ts). This finds the code whose traces it could not see.
import { isBuiltin } from "node:module";

/** Node's modules that keep no state, or only such as Node lists among its active resources. */
const PLAIN_BUILTIN =
  /^(node:)?(assert|buffer|crypto|events|fs|os|path|process|querystring|stream|timers|url|util|zlib)(\/|$)/;

/** A word in a string or a comment matches too, which costs only a fresh process. */
const UNSEEN_TRACES = [
  // Timers and handles that Node doesn't list.
  /\b(unref|persistent)\b|\bref["']?:/,
  // Open files.
  /\b(open|opendir|openSync|opendirSync|createWriteStream|createReadStream)\d*\(/,
  // Modules that are named at run time.
  /\b(import|require|__require)\(|\b(createRequire|getBuiltinModule|dlopen)\b/,
];

/** `imports` are all that the bundle leaves to Node. `isInert` tells the packages that keep no state. */
export function isPlainCode(code: string, imports: string[], isInert: (url: string) => boolean): boolean {
  const isPlainImport = (path: string): boolean => (isBuiltin(path) ? PLAIN_BUILTIN.test(path) : isInert(path));
  return imports.every(isPlainImport) && !UNSEEN_TRACES.some((pattern) => pattern.test(code));
}
