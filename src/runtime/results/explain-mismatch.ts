import { type OutputUnit, type Schema, Validator } from "@cfworker/json-schema";
import { fieldName } from "./json-error.ts";

function pathOf({ instanceLocation }: OutputUnit): string[] {
  const steps = instanceLocation.split("/").slice(1);
  return steps.map((step) => decodeURI(step).replaceAll("~1", "/").replaceAll("~0", "~"));
}

/** Names the failing field, which the clients' validator omits for an extra key. Undefined if the value is valid. */
export function explainMismatch(schema: Schema, value: unknown): string | undefined {
  const { errors } = new Validator(structuredClone(schema), "2020-12").validate(value);
  // Each error is followed by its causes, and the deepest is the most exact.
  const deepest = errors.reduce((most, error) => Math.max(most, pathOf(error).length), 0);
  const isSummary = ({ keyword }: OutputUnit): boolean => ["$ref", "anyOf", "allOf"].includes(keyword);
  const cause = errors.find((error) => pathOf(error).length === deepest && !isSummary(error));
  if (!cause) return undefined;
  const field = fieldName(["structuredContent", ...pathOf(cause)]);
  if (cause.keyword === "false")
    return `${field} is not in the schema. Add it there, or return outputSchema.parse(data) to drop it.`;
  const canParseFix = cause.keyword === "required" || cause.keyword === "type";
  const fix = canParseFix ? " If the schema has a default or a coercion for it, return outputSchema.parse(data)." : "";
  return `${field}: ${cause.error.replace(/^Instance/, "Its value")}${fix}`;
}
