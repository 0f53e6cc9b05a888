import type { Finding } from "./finding.ts";
import { closest, suggest } from "./suggest.ts";

/** A finding whose subject the caller knows. It is an error unless it says otherwise. */
export type Mistake = Pick<Finding, "rule" | "cause" | "fix"> & Partial<Pick<Finding, "severity" | "hosts">>;

export function about(kind: Finding["subject"]["kind"], name: string, mistakes: Iterable<Mistake>): Finding[] {
  return [...mistakes].map((mistake) => ({ severity: "error", subject: { kind, name }, ...mistake }));
}

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function* unknownKeys(value: object, known: readonly string[], place: string): Generator<Mistake> {
  for (const key of Object.keys(value).filter((name) => !known.includes(name))) {
    yield {
      rule: "unknown-key",
      // A key that resembles none of ours may come from a newer spec.
      severity: closest(key, known) ? "error" : "warning",
      cause: `"${key}" in ${place} is unknown and would be ignored.`,
      fix: suggest(key, known),
    };
  }
}

export function wrongShape(place: string, value: unknown, example: string, rule = "meta-shape"): Mistake {
  return { rule, cause: `${place} has the wrong shape: ${JSON.stringify(value)}.`, fix: `Write it as ${example}.` };
}

export function* unknownValues(
  rule: string,
  place: string,
  values: unknown,
  known: readonly string[],
): Generator<Mistake> {
  if (!Array.isArray(values)) return yield wrongShape(place, values, `a list, such as ["${known[0]}"]`, rule);
  for (const value of values.filter((entry) => !known.includes(entry))) {
    yield { rule, cause: `${JSON.stringify(value)} in ${place} is unknown.`, fix: suggest(String(value), known) };
  }
}
