import type { McpServer, StandardSchemaWithJSON } from "@modelcontextprotocol/server";
import { about, type Finding, type Mistake } from "../../diagnostics/finding.ts";
import { unlistableTools } from "../../diagnostics/metadata/tool.ts";
import { registeredTools } from "../sdk/sdk-internals.ts";

/** The names along a path in a JSON Schema, without its keywords. */
function fieldAt(path: unknown[]): string {
  const [keyword, name, ...rest] = path;
  if (keyword === undefined) return "";
  return keyword === "properties" ? [name, fieldAt(rest)].filter(Boolean).join(".") : fieldAt(path.slice(1));
}

/** Why JSON Schema cannot express this schema, if it cannot. */
function schemaErrorOf(schema: object | undefined, side: "input" | "output"): Mistake | undefined {
  let field = "";
  // Zod calls this before it throws. Other libraries ignore it.
  const unrepresentable = ({ path }: { path: unknown[] }): void => {
    field = fieldAt(path);
  };
  try {
    const converter = (schema as StandardSchemaWithJSON | undefined)?.["~standard"]?.jsonSchema;
    converter?.[side]({ target: "draft-2020-12", libraryOptions: { unrepresentable } });
    return undefined;
  } catch (error) {
    const { message } = error as Error;
    return unlistableTools(
      `Its ${side}Schema cannot be listed${field && `, because of "${field}"`}: ${message}.`,
      message,
    );
  }
}

/** When `tools/list` fails on a schema, the SDK names neither the tool nor the field. This finds both. */
export function schemaErrors(server: McpServer): Finding[] {
  return registeredTools(server).flatMap(([name, { inputSchema, outputSchema }]) => {
    const mistakes = [schemaErrorOf(inputSchema, "input"), schemaErrorOf(outputSchema, "output")];
    return about(
      "tool",
      name,
      mistakes.filter((mistake) => mistake !== undefined),
    );
  });
}
