import { distance } from "fastest-levenshtein";

const normalize = (word: string): string => word.toLowerCase().replace(/[_\s-]/g, "");

const sorted = (word: string): string => [...word].sort().join("");

/** Two swapped letters are one typo, though two edits. */
function typoDistance(word: string, candidate: string): number {
  const edits = distance(word, candidate);
  return edits === 2 && sorted(word) === sorted(candidate) ? 1 : edits;
}

/** The known word that `word` is most likely a typo of. Letter case, underscores and dashes don't count. */
export function closest(word: string, known: readonly string[]): string | undefined {
  const [best] = known
    .map((candidate) => ({ candidate, cost: typoDistance(normalize(word), normalize(candidate)) }))
    .sort((a, b) => a.cost - b.cost);
  return best && best.cost <= Math.max(1, Math.floor(best.candidate.length / 3)) ? best.candidate : undefined;
}

const MOST_LISTED = 20;

/** "Did you mean …?", or else the choices. */
export function suggest(word: string, known: readonly string[]): string {
  const match = closest(word, known);
  if (match) return `Did you mean "${match}"?`;
  if (known.length === 0) return "There are none.";
  return `Use one of: ${known.slice(0, MOST_LISTED).join(", ")}${known.length > MOST_LISTED ? ", …" : "."}`;
}
