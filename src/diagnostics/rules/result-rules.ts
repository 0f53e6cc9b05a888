import type { CallToolResult, Tool } from "@modelcontextprotocol/client";
import { APP_MIME_TYPE, HOST_LIMITS } from "../../protocol/constants.ts";
import { applyRules, type Explanation, type Mistake, type RuleTable } from "../finding.ts";
import { verdictOn } from "../hosts/verdict.ts";
import { isVisibleTo, resourceUriOf } from "../metadata/tool.ts";
import { isRecord, parseJson } from "../shape.ts";

const count = (value: number): string => value.toLocaleString("en-US");

/** Characters of the whole result as JSON, so data that is repeated as text counts twice. */
export function resultSize(result: CallToolResult): number {
  return JSON.stringify(result).length;
}

const RESULT_KEYS = ["content", "structuredContent", "isError", "_meta"];

function isToolResult(value: unknown): boolean {
  if (!isRecord(value) || !Object.keys(value).every((key) => RESULT_KEYS.includes(key))) return false;
  const [block] = Array.isArray(value.content) ? value.content : [];
  return isRecord(value.structuredContent) || (block?.type === "text" && typeof block.text === "string");
}

/** Python's SDK sends what a tool returns as its data, as the data's `result`, or only as JSON text. */
function holdsResult({ content, structuredContent: data }: CallToolResult): boolean {
  if (data !== undefined) return isToolResult(data) || (isRecord(data) && isToolResult(data.result));
  const block = content?.length === 1 ? content[0] : undefined;
  return block?.type === "text" && isToolResult(parseJson(block.text));
}

/** Known from a tool's outputSchema, or else from its result. */
export function nonObjectOutput(): Explanation {
  return {
    cause:
      "Its data is not an object. Its widget gets that as it is from some hosts, and as { result: … } from others.",
    fix: "Put it in an object, such as { items: […] }, in the outputSchema and in structuredContent.",
    sourceText: ["outputSchema", "structuredContent"],
  };
}

/** The page that a result embeds, as for mcp-ui's first protocol, or names in its own `_meta`. */
function pageIn(result: CallToolResult): string | undefined {
  const embedded = (result.content ?? []).flatMap((block) => (block.type === "resource" ? block.resource : []));
  const page = embedded.find(({ uri, mimeType }) => uri.startsWith("ui://") || mimeType === APP_MIME_TYPE);
  return page?.uri ?? resourceUriOf(result);
}

/** These apply to the result of a call by the model. To add a rule, add an entry: its key is the rule's id. */
export const RESULT_RULES: RuleTable<[tool: Tool, result: CallToolResult]> = {
  *"result-size"(_tool, result) {
    const size = resultSize(result);
    const { resultCharacters, safeResultCharacters } = HOST_LIMITS;
    if (size <= safeResultCharacters) return;
    const severity = size > resultCharacters ? "error" : "warning";
    yield {
      severity,
      cause: `The result has ${count(size)} characters. Near ${count(resultCharacters)}, Claude swaps it for a file pointer.`,
      fix: `Stay under ${count(safeResultCharacters)}: return one page, and let the widget fetch more with an app-only tool.`,
      hosts: verdictOn("largeResults"),
      group: severity,
    };
  },
  *"nested-result"(tool, result) {
    if (!resourceUriOf(tool) || !holdsResult(result)) return;
    yield {
      cause: "Its data is a whole tool result, nested in the real one, so the widget doesn't find its fields.",
      fix: "Return only the data, or your SDK's own type for a result, such as CallToolResult in Python.",
      sourceText: ["structuredContent"],
    };
  },
  *"non-object-output"(tool, { structuredContent: data }) {
    if (resourceUriOf(tool) && data != null && !isRecord(data)) yield nonObjectOutput();
  },
  *"unshown-page"(tool, result) {
    const uri = pageIn(result);
    if (!uri || resourceUriOf(tool) || !isVisibleTo(tool, "model")) return;
    yield {
      cause: `Its result holds the page ${uri}, but hosts show only a widget that the tool names in tools/list.`,
      fix: "Serve the page as a ui:// resource, name it in the tool's widget or _meta.ui.resourceUri, and return only its data.",
      sourceText: [uri, "ui://"],
      group: "unshown-page",
    };
  },
  *"resource-link"(tool, result) {
    if (!resourceUriOf(tool) || !result.content?.some((block) => block.type === "resource_link")) return;
    yield {
      severity: "warning",
      cause: "The result holds a resource_link block. claude.ai was reported not to deliver such a result to a widget.",
      fix: "Put the URI in structuredContent or in text.",
      hosts: verdictOn("resourceLinks"),
      sourceText: ["resource_link"],
    };
  },
};

export function diagnoseResult(tool: Tool, result: CallToolResult): Mistake[] {
  return applyRules(RESULT_RULES, tool, result);
}
