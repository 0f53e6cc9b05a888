// The SDK asks the schema's library, which forgives what it can fix: an extra key, a missing default. A client asks the
// listed JSON Schema, about the JSON. This asks as a client does, with the same validator.
import type { Schema } from "@cfworker/json-schema";
import type { JsonSchemaValidator } from "@modelcontextprotocol/server";
import { DefaultJsonSchemaValidator } from "@modelcontextprotocol/server/_shims";

type Validator = JsonSchemaValidator<unknown> | undefined;

const MAX_SCHEMAS = 200;
const byIdentity = new WeakMap<object, Validator>();
/** For a factory that makes its schemas anew for each request. */
const byText = new Map<string, Validator>();
/** It keeps every schema that it has compiled, so it is replaced when `byText` is emptied. */
let sharedEngine: DefaultJsonSchemaValidator | undefined;

function compile(text: string): Validator {
  try {
    sharedEngine ??= new DefaultJsonSchemaValidator();
    // An engine takes two schemas with one $id for the same.
    const engine = text.includes('"$id"') ? new DefaultJsonSchemaValidator() : sharedEngine;
    return engine.getValidator(JSON.parse(text));
  } catch {
    // The schema is at fault and not the result. `mcp-app check` reports that.
    return undefined;
  }
}

function validatorOf(schema: object): Validator {
  if (byIdentity.has(schema)) return byIdentity.get(schema);
  const text = JSON.stringify(schema);
  if (!byText.has(text)) {
    if (byText.size >= MAX_SCHEMAS) {
      byText.clear();
      sharedEngine = undefined;
    }
    byText.set(text, compile(text));
  }
  byIdentity.set(schema, byText.get(text));
  return byText.get(text);
}

/** Why a client would refuse `value`, which has been through JSON, as structured content. */
export async function findSchemaMismatch(schema: object, value: unknown): Promise<string | undefined> {
  const result = validatorOf(schema)?.(value);
  if (!result || result.valid) return undefined;
  const { explainMismatch } = await import("./explain-mismatch.ts");
  return explainMismatch(schema as Schema, value) ?? `${result.errorMessage.slice(0, 500)}.`;
}
