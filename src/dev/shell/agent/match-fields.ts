import type { FieldClues } from "../frame-messages.ts";

/** The surest first. */
const OWN_CLUES = ["id", "name", "label", "placeholder"] as const;

type Groups = Map<string, FieldClues[]>;

/** The same for fields that only their surroundings tell apart. */
export function likenessOf(field: FieldClues): string {
  return JSON.stringify([field.kind, ...OWN_CLUES.map((clue) => field[clue])]);
}

function grouped(fields: FieldClues[], keyOf: (field: FieldClues) => string): Groups {
  const groups: Groups = new Map();
  for (const field of fields) groups.set(keyOf(field), [...(groups.get(keyOf(field)) ?? []), field]);
  return groups;
}

function hasOwnNearbyText(twins: FieldClues[]): boolean {
  return new Set(twins.map(({ nearby }) => nearby).filter(Boolean)).size === twins.length;
}

/** Finds each old field in the new page. One that could be either of two is left out: no text beats misplaced text. */
export function matchFields(before: FieldClues[], after: FieldClues[]): Map<FieldClues, FieldClues> {
  const matches = new Map<FieldClues, FieldClues>();
  const taken = new Set<FieldClues>();
  const isFree = (field: FieldClues): boolean => !matches.has(field) && !taken.has(field);

  function pair(old: FieldClues | undefined, current: FieldClues | undefined): void {
    if (!old || !current || !isFree(old) || !isFree(current)) return;
    matches.set(old, current);
    taken.add(current);
  }

  function pairByClue(olds: FieldClues[], currents: FieldClues[], clue: keyof FieldClues): void {
    const byClue = (fields: FieldClues[]): Groups =>
      grouped(
        fields.filter((field) => field[clue]),
        (field) => `${field.kind} ${field[clue]}`,
      );
    const candidates = byClue(currents);
    for (const [key, group] of byClue(olds)) {
      if (group.length === 1 && candidates.get(key)?.length === 1) pair(group[0], candidates.get(key)?.[0]);
    }
  }

  for (const clue of OWN_CLUES) pairByClue(before, after, clue);

  const currentTwins = grouped(after.filter(isFree), likenessOf);
  for (const [likeness, olds] of grouped(before.filter(isFree), likenessOf)) {
    const currents = currentTwins.get(likeness) ?? [];
    if (hasOwnNearbyText(olds) && hasOwnNearbyText(currents)) pairByClue(olds, currents, "nearby");
    const keptTheirOrder = olds.every((old, index) => isFree(old) || matches.get(old) === currents[index]);
    if (olds.length !== currents.length || !keptTheirOrder) continue;
    for (const [index, old] of olds.entries()) pair(old, currents[index]);
  }
  return matches;
}
