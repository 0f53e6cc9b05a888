import type { CallToolResult } from "@modelcontextprotocol/client";

export type Data = Record<string, unknown>;

/** A tool answered with `isError`. The message is the result's text. */
export class ToolError extends Error {
  declare readonly result: CallToolResult;

  constructor(result: CallToolResult) {
    super(textOf(result) ?? "The tool failed.");
    this.name = "ToolError";
    this.result = result;
  }
}

/** Some hosts replay a lost result as `{}`, so an empty object counts as no data. */
function asData(value: unknown): Data | undefined {
  const isObject = typeof value === "object" && value !== null;
  return isObject && (Array.isArray(value) || Object.keys(value).length > 0) ? (value as Data) : undefined;
}

function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function texts(result: CallToolResult): string[] {
  return (result.content ?? []).flatMap((block) => (block.type === "text" ? block.text : []));
}

/** The structured content or, where a host has stripped it, the copy that the server appends as JSON text. */
export function dataOf(result: CallToolResult): Data | undefined {
  return asData(result.structuredContent) ?? asData(parseJson(texts(result).at(-1) ?? ""));
}

export function textOf(result: CallToolResult): string | undefined {
  return texts(result).find((text) => !["", "{}"].includes(text.trim()));
}
