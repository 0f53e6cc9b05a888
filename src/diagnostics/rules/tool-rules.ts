// What some hosts or models would refuse in a tool that the spec allows.
import type { Tool } from "@modelcontextprotocol/client";
import type { RuleTable } from "../finding.ts";
import { resourceUriOf } from "../metadata/tool.ts";
import { flatUriMistakes } from "./read-rules.ts";
import { nonObjectOutput } from "./result-rules.ts";
import { SCHEMA_RULES } from "./schema-rules.ts";

/** MCP itself also allows dots, and 128 characters. */
const TOOL_NAME = /^[\w-]{1,64}$/;
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

/** `check` applies these to each entry of `tools/list`. To add a rule, add an entry: its key is the rule's id. */
export const TOOL_RULES: RuleTable<[tool: Tool]> = {
  *"tool-name"({ name }) {
    if (TOOL_NAME.test(name)) return;
    yield {
      severity: "warning",
      cause:
        "Some hosts refuse or rewrite a name like this. Claude was reported to withhold all of a server's tools for one.",
      fix: "Use 1 to 64 letters from A to Z, digits, underscores and hyphens.",
    };
  },
  *"argument-name"({ inputSchema }) {
    for (const argument of Object.keys(inputSchema.properties ?? {}).filter((key) => !ARGUMENT_NAME.test(key))) {
      yield {
        severity: "warning",
        cause: `Claude was reported to refuse every request while a tool has an argument with a name like ${JSON.stringify(argument)}.`,
        fix: "Use 1 to 64 letters from A to Z, digits, underscores, hyphens and dots.",
        sourceText: [argument],
      };
    }
  },
  *"openai-only"(tool) {
    const template = tool._meta?.["openai/outputTemplate"];
    if (typeof template !== "string" || resourceUriOf(tool) !== undefined) return;
    yield {
      severity: "warning",
      cause: 'It names its widget only in _meta["openai/outputTemplate"], so hosts other than ChatGPT show none.',
      fix: `Add _meta.ui.resourceUri: "${template}", and serve that as text/html;profile=mcp-app.`,
      sourceText: ["openai/outputTemplate"],
    };
  },
  "flat-uri-key": flatUriMistakes,
  *"missing-annotations"({ annotations }) {
    if (annotations?.readOnlyHint !== undefined || annotations?.destructiveHint !== undefined) return;
    yield {
      severity: "warning",
      cause:
        "It doesn't say whether it changes anything, so hosts treat it as destructive and may ask before each call.",
      fix: "Set annotations: { readOnlyHint, destructiveHint, openWorldHint } to what is true of it.",
    };
  },
  *"non-object-output"(tool) {
    const type = tool.outputSchema?.type;
    if (resourceUriOf(tool) && type !== undefined && type !== "object") yield nonObjectOutput();
  },
  ...SCHEMA_RULES,
};
