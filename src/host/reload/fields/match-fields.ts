import type { FieldDescriptor } from "./fields.ts";

/** The most reliable first. */
const OWN_PARTS = ["id", "name", "label", "placeholder"] as const;

/** The same for fields that only the text beside them tells apart. */
export function signatureOf(field: FieldDescriptor): string {
  return JSON.stringify([field.kind, ...OWN_PARTS.map((part) => field[part])]);
}

function groupBy(fields: FieldDescriptor[], keyOf: (field: FieldDescriptor) => string): Map<string, FieldDescriptor[]> {
  const groups = new Map<string, FieldDescriptor[]>();
  for (const field of fields) groups.set(keyOf(field), [...(groups.get(keyOf(field)) ?? []), field]);
  return groups;
}

/** Such as `note-1` and `note-2`, which share the label "Note". */
function areDistinct(a: FieldDescriptor, b: FieldDescriptor): boolean {
  return (["id", "name"] as const).some((part) => a[part] && b[part] && a[part] !== b[part]);
}

/** Finds each old field in the new page. One that could be either of two is left out. */
export function matchFields(
  before: FieldDescriptor[],
  after: FieldDescriptor[],
): Map<FieldDescriptor, FieldDescriptor> {
  const matches = new Map<FieldDescriptor, FieldDescriptor>();
  const taken = new Set<FieldDescriptor>();
  const isFree = (field: FieldDescriptor): boolean => !matches.has(field) && !taken.has(field);

  function pair(old: FieldDescriptor | undefined, current: FieldDescriptor | undefined): void {
    if (!old || !current || !isFree(old) || !isFree(current) || areDistinct(old, current)) return;
    matches.set(old, current);
    taken.add(current);
  }

  for (const part of OWN_PARTS) {
    const byPart = (fields: FieldDescriptor[]) =>
      groupBy(
        fields.filter((field) => field[part]),
        (field) => `${field.kind} ${field[part]}`,
      );
    const candidates = byPart(after);
    for (const [key, olds] of byPart(before)) {
      if (olds.length === 1 && candidates.get(key)?.length === 1) pair(olds[0], candidates.get(key)?.[0]);
    }
  }

  // Look-alikes are told apart by the text beside them, which names a row's record, and only then by their order.
  const lookAlikes = groupBy(after.filter(isFree), signatureOf);
  for (const [signature, olds] of groupBy(before.filter(isFree), signatureOf)) {
    const currents = lookAlikes.get(signature) ?? [];
    if (olds.length === 1 && currents.length === 1) pair(olds[0], currents[0]);
    const candidates = groupBy(currents, ({ nearby }) => nearby);
    for (const [nearby, group] of groupBy(olds, (field) => field.nearby)) {
      if (group.length !== candidates.get(nearby)?.length) continue;
      for (const [index, old] of group.entries()) pair(old, candidates.get(nearby)?.[index]);
    }
  }
  return matches;
}
