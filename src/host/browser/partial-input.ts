import type { Arguments } from "../call/record.ts";

const MAX_STEPS = 24;

/** The first `budget.left` characters' worth of a value, closed up as a host closes unfinished JSON. */
function prefix(value: unknown, budget: { left: number }): unknown {
  if (typeof value === "string") {
    const characters = [...value].slice(0, budget.left);
    budget.left -= Math.max(1, characters.length);
    return characters.join("");
  }
  budget.left--;
  if (typeof value !== "object" || value === null) return value;
  const entries: [string, unknown][] = [];
  for (const [key, item] of Object.entries(value)) if (budget.left > 0) entries.push([key, prefix(item, budget)]);
  return Array.isArray(value) ? entries.map(([, item]) => item) : Object.fromEntries(entries);
}

/** Growing prefixes of the arguments, as a model would write them. */
export function partialInputs(args: Arguments): Arguments[] {
  const whole = { left: Number.MAX_SAFE_INTEGER };
  prefix(args, whole);
  const size = Number.MAX_SAFE_INTEGER - whole.left;
  const steps = Math.min(size, MAX_STEPS);
  return Array.from(
    { length: steps },
    (_, step) => prefix(args, { left: Math.floor((size * step) / steps) + 1 }) as Arguments,
  );
}
