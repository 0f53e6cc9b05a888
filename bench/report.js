const UNITS = { ms: 1, MB: 1e6, kB: 1e3, "calls/s": 1 };

function quantile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  return sorted[Math.floor(place)] + (sorted[Math.ceil(place)] - sorted[Math.floor(place)]) * (place % 1);
}

export const median = (values) => quantile(values, 0.5);

export function figure(value, unit) {
  const scaled = value / UNITS[unit];
  return scaled.toLocaleString("en", { maximumFractionDigits: scaled < 10 ? 1 : 0 });
}

export function cell(values, unit, withTail) {
  if (!values) return "";
  const spread =
    values.length > 1 ? ` (${figure(Math.min(...values), unit)}–${figure(Math.max(...values), unit)})` : "";
  return `${figure(median(values), unit)} ${unit}${spread}${withTail ? `, p95 ${figure(quantile(values, 0.95), unit)}` : ""}`;
}

export function printTable(...columns) {
  console.log(`\n| ${columns.join(" | ")} |\n|${"---|".repeat(columns.length)}`);
}

export function printRow(...cells) {
  console.log(`| ${cells.join(" | ")} |`);
}

/** `target` is the highest ratio allowed or, for a rate, the lowest. */
export function printComparison(name, unit, { ours, theirs }, { target, withTail } = {}) {
  const ratio = median(ours) / median(theirs);
  const isMet = unit === "calls/s" ? ratio >= target : ratio <= target;
  const verdict = target ? `${target} ${isMet ? "met" : "missed"}` : "";
  printRow(name, cell(ours, unit, withTail), cell(theirs, unit, withTail), ratio.toFixed(ratio < 0.1 ? 3 : 2), verdict);
}

/** Takes turns between the contenders, and changes who goes first, so that a drift in the machine hits all alike. */
export async function interleaved(contenders, rounds, measure) {
  const samples = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    const turns = Object.entries(contenders);
    for (const [name, contender] of round % 2 ? turns.reverse() : turns)
      samples[name].push(...[await measure(contender)].flat());
  }
  return samples;
}

/** One field of each sample. */
export function field(samples, key) {
  return Object.fromEntries(
    Object.entries(samples).map(([name, list]) => [name, list.flatMap((sample) => sample[key])]),
  );
}
