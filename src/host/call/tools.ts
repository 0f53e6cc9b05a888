import type { Tool } from "@modelcontextprotocol/client";
import { LIVE_QUERY, LIVE_TOOL } from "../../protocol/live-protocol.ts";

export function isReadOnly(tool: Tool): boolean {
  return tool.annotations?.readOnlyHint === true;
}

/** By MCP's defaults, a tool may destroy data unless its annotations say otherwise. */
export function mayDestroy(tool: Tool): boolean {
  return !isReadOnly(tool) && tool.annotations?.destructiveHint !== false;
}

/** Whether the tool may be called unasked: it is read-only and needs no arguments. */
export function canAutoRun(tool: Tool): boolean {
  return isReadOnly(tool) && !tool.inputSchema.required?.length;
}

export function withoutLiveTool(tools: Tool[]): Tool[] {
  return tools.filter((tool) => tool.name !== LIVE_TOOL);
}

/** Whether a request is the dev shell asking for the next version of its widget. */
export function isLiveRequest(method: string, params: Record<string, unknown> | undefined): boolean {
  if (method === "tools/call") return params?.name === LIVE_TOOL;
  return method === "resources/read" && new URLSearchParams(String(params?.uri).split("?")[1]).has(LIVE_QUERY);
}
