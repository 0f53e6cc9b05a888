import { type OutputUnit, Validator } from "@cfworker/json-schema";
import type { Schema } from "./schema.ts";

/** Messages by the place that they are about, such as `#/address/zip`. */
export type FieldErrors = Map<string, string>;

/** These only say that something further in is wrong. */
const SUMMARIES = ["properties", "items", "prefixItems", "$ref", "allOf", "additionalProperties"];

export function placeOf(parent: string, key: string | number): string {
  return `${parent}/${encodeURI(String(key).replaceAll("~", "~0").replaceAll("/", "~1"))}`;
}

function describe({ keyword, instanceLocation, error }: OutputUnit): [place: string, message: string] {
  const missing = keyword === "required" ? /"(.*)"/s.exec(error)?.[1] : undefined;
  if (missing !== undefined) return [placeOf(instanceLocation, missing), "Required."];
  if (keyword === "type") return [instanceLocation, error.slice(error.indexOf("Expected")).replaceAll('"', "")];
  return [instanceLocation, keyword === "false" ? "Not allowed here." : error.replace(/^Instance/, "The value")];
}

export function findErrors(schema: Schema, value: unknown): FieldErrors {
  try {
    const draft = /draft-0[467]/.test(schema.$schema ?? "") ? "7" : "2020-12";
    const { errors } = new Validator(structuredClone(schema), draft, false).validate(value);
    const described = errors.filter(({ keyword }) => !SUMMARIES.includes(keyword));
    // Of "this or null", the first alternative's complaint is the useful one.
    const isVague = ({ keyword, keywordLocation }: OutputUnit): boolean =>
      /^(anyOf|oneOf|false)$/.test(keyword) || /(anyOf|oneOf)\/[1-9]/.test(keywordLocation);
    const specific = described.filter((error) => !isVague(error));
    return new Map((specific.length > 0 ? specific : described).map(describe).reverse());
  } catch {
    // The validator can't follow this schema, so the server alone will judge the arguments.
    return new Map();
  }
}
