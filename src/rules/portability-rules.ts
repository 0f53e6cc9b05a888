import type { Tool } from "@modelcontextprotocol/client";
import type { Mistake } from "./finding.ts";
import { schemaMistakes } from "./schema-rules.ts";

const NAME_PATTERN = /^[\w.-]{1,128}$/;

/** What some hosts or models would refuse in a tool that the spec allows. */
export function* portabilityMistakes(tool: Tool): Generator<Mistake> {
  const { readOnlyHint, destructiveHint } = tool.annotations ?? {};
  if (!NAME_PATTERN.test(tool.name)) {
    yield {
      rule: "tool-name",
      severity: "warning",
      cause: "Its name is outside what MCP recommends, and some hosts refuse or rewrite such a name.",
      fix: "Use 1 to 128 letters from A to Z, digits, underscores, hyphens and dots.",
    };
  }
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
