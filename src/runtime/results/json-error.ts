export type Path = string[];

/** A path as code would write it, such as `structuredContent.rows[0].id`. */
export function fieldName(path: Path): string {
  const steps = path.map((key) => (/^\d+$/.test(key) ? `[${key}]` : `.${key}`));
  return steps.join("").replace(/^\./, "");
}

/** What is wrong under `value`. `path` is left at the place. */
function search(value: unknown, path: Path, ancestors: unknown[]): string | undefined {
  if (typeof value !== "object" && typeof value !== "bigint") return undefined;
  const { toJSON } = (value ?? {}) as { toJSON?: unknown };
  const sent: unknown = typeof toJSON === "function" ? toJSON.call(value, path.at(-1)) : value;
  if (typeof sent === "bigint") return "is a BigInt. Convert it with Number() or String()";
  if (typeof sent !== "object" || sent === null) return undefined;
  if (ancestors.includes(sent)) return "refers to an object that contains it. Leave that reference out";
  ancestors.push(sent);
  for (const key of Object.keys(sent)) {
    path.push(key);
    const problem = search((sent as Record<string, unknown>)[key], path, ancestors);
    if (problem) return problem;
    path.pop();
  }
  ancestors.pop();
  return undefined;
}

/** Why `JSON.stringify` would throw, naming the field. Unlike trying it, this costs nothing for long strings. */
export function findJsonError(value: unknown): string | undefined {
  const path: Path = [];
  let problem: string | undefined;
  try {
    problem = search(value, path, []);
  } catch (error) {
    problem = `cannot be read (${String(error)})`;
  }
  // A chain of toJSON that never ends leaves a path as deep as the stack.
  return problem && `${fieldName(path.slice(0, 20))} ${problem}.`;
}
