import type { Schema } from "@cfworker/json-schema";
import { isRecord } from "../../../../rules/shape.ts";
import type { Arguments } from "../../../record.ts";

export type { Schema };

export interface Choice {
  value: unknown;
  label: string;
}

const MAX_DEPTH = 12;

function lookUp(reference: string, root: Schema): Schema | undefined {
  const steps = reference.split("/").slice(1);
  const names = steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~"));
  return reference.startsWith("#") ? names.reduce((schema, name) => schema?.[name], root) : undefined;
}

/** The schema with references followed, and with wrappers for "or null" and for a single part taken off. */
export function unwrap(schema: unknown, root: Schema, depth = 0): Schema {
  if (!isRecord(schema) || depth > MAX_DEPTH) return {};
  const { $ref, anyOf, oneOf, allOf, ...own } = schema as Schema;
  const parts = (anyOf ?? oneOf ?? allOf)?.filter((part) => part.type !== "null");
  const inner = $ref ? lookUp($ref, root) : parts?.length === 1 ? parts[0] : undefined;
  const types = [own.type ?? []].flat().filter((type) => type !== "null");
  if (inner) return { ...unwrap(inner, root, depth + 1), ...own };
  return { ...own, anyOf: parts, type: types.length === 1 ? types[0] : undefined };
}

export function choicesOf(schema: Schema): Choice[] | undefined {
  const label = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  if (schema.enum)
    return schema.enum.map((value, index) => ({ value, label: schema.enumNames?.[index] ?? label(value) }));
  const options = schema.anyOf ?? [schema];
  if (options.length === 0 || !options.every((option) => isRecord(option) && "const" in option)) return undefined;
  return options.map(({ const: value, title }) => ({ value, label: (schema.anyOf && title) || label(value) }));
}

/** What a field starts with: its default or, if it must be there, an empty container. */
export function initialValue(raw: unknown, root: Schema, isRequired: boolean, depth = 0): unknown {
  const schema = unwrap(raw, root);
  if (schema.default !== undefined && schema.default !== null) return schema.default;
  if (!isRequired || depth > MAX_DEPTH) return undefined;
  if ("const" in schema) return schema.const;
  if (schema.type === "array") return [];
  if (schema.type === "boolean") return false;
  if (schema.type !== "object") return undefined;
  const entries = Object.entries(schema.properties ?? {}).map(([name, property]) => [
    name,
    initialValue(property, root, schema.required?.includes(name) ?? false, depth + 1),
  ]);
  return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
}

export function defaultArguments(schema: object = {}): Arguments {
  const value = initialValue(schema, schema, true);
  return isRecord(value) ? value : {};
}
