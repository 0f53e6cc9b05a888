import type { CallToolResult } from "@modelcontextprotocol/client";

/** Characters of the whole result as JSON, so data that is repeated as text counts twice. */
export function resultSize(result: CallToolResult): number {
  return JSON.stringify(result).length;
}
