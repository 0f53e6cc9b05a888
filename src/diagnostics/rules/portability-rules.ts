import type { Tool } from "@modelcontextprotocol/client";
import type { Mistake } from "../finding.ts";
import { openAiToolMistakes } from "./openai-rules.ts";
import { schemaMistakes } from "./schema-rules.ts";

/** MCP itself also allows dots, and 128 characters. */
const TOOL_NAME = /^[\w-]{1,64}$/;
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

function* nameMistakes({ name, inputSchema }: Tool): Generator<Mistake> {
  if (!TOOL_NAME.test(name)) {
    yield {
      rule: "tool-name",
      severity: "warning",
      cause:
        "Some hosts refuse or rewrite a name like this. Claude was reported to withhold all of a server's tools for one.",
      fix: "Use 1 to 64 letters from A to Z, digits, underscores and hyphens.",
    };
  }
  for (const argument of Object.keys(inputSchema.properties ?? {}).filter((key) => !ARGUMENT_NAME.test(key))) {
    yield {
      rule: "argument-name",
      severity: "warning",
      cause: `Claude was reported to refuse every request while a tool has an argument with a name like ${JSON.stringify(argument)}.`,
      fix: "Use 1 to 64 letters from A to Z, digits, underscores, hyphens and dots.",
      sourceText: [argument],
    };
  }
}

/** What some hosts or models would refuse in a tool that the spec allows. */
export function* portabilityMistakes(tool: Tool): Generator<Mistake> {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  yield* nameMistakes(tool);
  yield* openAiToolMistakes(tool);
  if (readOnlyHint === undefined && destructiveHint === undefined) {
    yield {
      rule: "missing-annotations",
      severity: "warning",
      cause:
        "It doesn't say whether it changes anything, so hosts treat it as destructive and may ask before each call.",
      fix: "Set annotations: { readOnlyHint, destructiveHint, openWorldHint } to what is true of it.",
    };
  }
  yield* schemaMistakes(tool);
}
