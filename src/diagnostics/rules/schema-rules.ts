import type { Tool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import type { Explanation, RuleTable } from "../finding.ts";
import { isRecord } from "../shape.ts";

type Schema = Record<string, unknown>;

const COMBINATORS = ["anyOf", "oneOf", "allOf"];
const NESTED = [...COMBINATORS, "items", "prefixItems", "additionalProperties"];
const NESTED_BY_NAME = ["properties", "patternProperties", "$defs", "definitions"];

/** The official client's validator. It throws on a schema that it can't use. */
export function validatorOf(schema: Schema) {
  // Formats are only hints, and the validator prints a line for each that it doesn't know.
  const json = JSON.stringify(schema, (key, value) =>
    key === "format" && typeof value === "string" ? undefined : value,
  );
  return new AjvJsonSchemaValidator().getValidator(JSON.parse(json));
}

function* arraysWithoutItems(schema: unknown, path: string): Generator<string> {
  if (!isRecord(schema)) return;
  if ([schema.type].flat().includes("array") && schema.items === undefined && !schema.prefixItems) yield path;
  for (const key of NESTED) for (const inner of [schema[key]].flat()) yield* arraysWithoutItems(inner, path);
  for (const key of NESTED_BY_NAME) {
    const named = schema[key];
    for (const [name, inner] of Object.entries(isRecord(named) ? named : {}))
      yield* arraysWithoutItems(inner, path ? `${path}.${name}` : name);
  }
}

function* invalidSchema(key: "inputSchema" | "outputSchema", schema: Schema): Generator<Explanation> {
  try {
    validatorOf(schema);
  } catch (error) {
    const isOutput = key === "outputSchema";
    yield {
      // The official client compiles an output schema, and fails the call if it can't. Only some hosts compile the other.
      severity: isOutput ? "error" : "warning",
      cause: `Its ${key} is not valid, so ${isOutput ? "clients" : "some hosts"} refuse the tool: ${(error as Error).message.split(/\. |;/)[0]}.`,
      fix: "Write it in JSON Schema 2020-12, with every $ref inside the schema.",
      sourceText: [key],
    };
  }
}

export const SCHEMA_RULES: RuleTable<[tool: Tool]> = {
  *"invalid-schema"({ inputSchema, outputSchema }) {
    yield* invalidSchema("inputSchema", inputSchema);
    if (outputSchema) yield* invalidSchema("outputSchema", outputSchema);
  },
  *"schema-dialect"({ outputSchema }) {
    const dialect = outputSchema?.$schema;
    if (typeof dialect !== "string" || dialect.includes("2020-12")) return;
    yield {
      severity: "warning",
      cause: `Its outputSchema is labelled ${dialect}. Claude Code and Claude Desktop were reported to refuse such a tool.`,
      fix: "Emit JSON Schema 2020-12, as version 2 of the MCP SDK does, or leave $schema out.",
      sourceText: ["outputSchema"],
    };
  },
  *"unportable-schema"({ inputSchema }) {
    const common = { severity: "warning" as const, sourceText: ["inputSchema"] };
    for (const key of COMBINATORS.filter((name) => name in inputSchema)) {
      const fix = "Make the top a plain object, and move the union into one of its properties.";
      yield { ...common, cause: `Its inputSchema has ${key} at the top, which some models' APIs refuse.`, fix };
    }
    for (const path of arraysWithoutItems(inputSchema, "")) {
      const cause = `The array ${path} in its inputSchema has no items, which some models' APIs refuse.`;
      yield { ...common, cause, fix: 'Say what it holds, such as items: { type: "string" }.' };
    }
  },
};
