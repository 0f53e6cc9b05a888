import { dereference, type OutputUnit, validate } from "@cfworker/json-schema";
import { isObject, Unfinished } from "./entry.ts";
import { itemSchema, keySchema, type Schema } from "./schema.ts";
import { findVariant, variantLabels, variantsOf } from "./variants.ts";

/** Messages by the place that they are about, such as `#/address/zip`. */
export type FieldErrors = Map<string, string>;
type PathError = [place: string, message: string];
type Check = (schema: Schema, value: unknown) => OutputUnit[];

/** These only say that something further in is wrong. */
const SUMMARIES = ["properties", "items", "prefixItems", "$ref", "allOf", "additionalProperties", "if"];
const MEMBER_KEYWORDS = /^((pattern|additional|unevaluated)?properties|(prefix|additional|unevaluated)?items)$/i;

export function childPath(parent: string, key: string | number): string {
  return `${parent}/${String(key).replaceAll("~", "~0").replaceAll("/", "~1")}`;
}

/** Turns `#/address/zip` into `address.zip`. */
export function pathLabel(place: string): string {
  return place.slice(2).replaceAll("/", ".").replaceAll("~1", "/").replaceAll("~0", "~");
}

function describe({ keyword, instanceLocation, error }: OutputUnit, base: string): PathError {
  const place = base + decodeURI(instanceLocation).slice(1);
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return [childPath(place, missing), "Required."];
  if (keyword === "type") return [place, error.slice(error.indexOf("Expected")).replaceAll('"', "")];
  return [place, keyword === "false" ? "Not allowed here." : error.replace(/^Instance/, "The value")];
}

function describeAll(errors: OutputUnit[], base: string): PathError[] {
  return errors.filter(({ keyword }) => !SUMMARIES.includes(keyword)).map((error) => describe(error, base));
}

/** Validates each value against its own variant. A plain validator would also list the errors of all the others. */
function explain(schema: unknown, value: unknown, place: string, root: Schema, check: Check): PathError[] {
  const variants = variantsOf(schema, root);
  if (variants.length === 0) return [[place, "Not allowed here."]];
  const variant = variants.length === 1 ? variants[0] : variants[findVariant(variants, value, root)];
  if (!variant) return [[place, `Expected ${variantLabels(variants, root).join(" or ")}.`]];
  const ownRules = Object.fromEntries(Object.entries(variant).filter(([keyword]) => !MEMBER_KEYWORDS.test(keyword)));
  const members = isObject(value) || Array.isArray(value) ? Object.entries(value) : [];
  const memberErrors = members.flatMap(([key, member]) => {
    const memberSchema = Array.isArray(value) ? itemSchema(variant, Number(key)) : keySchema(variant, key);
    return explain(memberSchema, member, childPath(place, key), root, check);
  });
  return [...describeAll(check(ownRules, value), place), ...memberErrors];
}

function unfinishedParts(value: unknown, place: string): PathError[] {
  if (value instanceof Unfinished) return [[place, value.error]];
  if (typeof value !== "object" || value === null) return [];
  return Object.entries(value).flatMap(([key, member]) => unfinishedParts(member, childPath(place, key)));
}

function schemaErrors(schema: Schema, value: unknown): PathError[] {
  try {
    const root = structuredClone(schema);
    const lookup = dereference(root);
    const draft = /draft-0[467]/.test(root.$schema ?? "") ? "7" : "2020-12";
    const check: Check = (part, instance) => validate(instance, part, draft, lookup, false).errors;
    const errors = check(root, value);
    if (errors.length === 0) return [];
    const explained = explain(root, value, "#", root, check);
    return explained.length > 0 ? explained : describeAll(errors, "#");
  } catch {
    // The validator can't follow this schema, so the server alone will validate the arguments.
    return [];
  }
}

/** The first error of each place. */
export function findErrors(schema: Schema, value: unknown): FieldErrors {
  const unfinished = unfinishedParts(value, "#");
  const errors: FieldErrors = new Map();
  for (const [place, message] of unfinished.length > 0 ? unfinished : schemaErrors(schema, value)) {
    if (!errors.has(place)) errors.set(place, message);
  }
  return errors;
}
