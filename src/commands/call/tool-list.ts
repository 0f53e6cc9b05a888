import type { Tool } from "@modelcontextprotocol/client";
import colors from "picocolors";
import { isVisibleTo, resourceUriOf } from "../../diagnostics/metadata/tool.ts";
import { isReadOnly } from "../../host/call/tools.ts";
import { printable } from "../../support/printable.ts";

function formatTool(tool: Tool): string {
  const { properties = {}, required = [] } = tool.inputSchema;
  const parameters = Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
  const notes = [
    isReadOnly(tool) && "read-only",
    !isVisibleTo(tool, "model") && "app-only",
    !isVisibleTo(tool, "app") && "model-only",
    resourceUriOf(tool),
  ].filter(Boolean);
  const head = `${colors.bold(printable(tool.name))}(${printable(parameters.join(", "))})`;
  const summary = tool.description?.trim().split("\n")[0];
  return [
    [head, ...(notes.length > 0 ? [colors.dim(printable(notes.join(", ")))] : [])].join("  "),
    ...(summary ? [`  ${printable(summary)}`] : []),
  ].join("\n");
}

export function formatTools(tools: Tool[]): string {
  return tools.map(formatTool).join("\n") || "The server has no tools.";
}
