import type { CallToolResult, ContentBlock } from "@modelcontextprotocol/server";

function holdsJson(block: ContentBlock, json: string): boolean {
  if (block.type !== "text" || !/^\s*[[{]/.test(block.text)) return false;
  try {
    return block.text === json || JSON.stringify(JSON.parse(block.text)) === json;
  } catch {
    return false;
  }
}

/** Repeats `structuredContent` as a last text block, for hosts that show only text or strip the structured form. */
export function withJsonMirror<Result extends Pick<CallToolResult, "content" | "structuredContent">>(
  result: Result,
  json = JSON.stringify(result.structuredContent),
): Result {
  if (result.structuredContent === undefined || !Array.isArray(result.content)) return result;
  if (result.content.some((block) => holdsJson(block, json))) return result;
  return { ...result, content: [...result.content, { type: "text", text: json }] };
}
