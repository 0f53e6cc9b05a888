import type { CallToolResult, ListToolsResult, McpServer, Tool } from "@modelcontextprotocol/server";
import { FLAT_URI_KEY } from "../rules/constants.ts";
import { about, isRecord } from "../rules/shape.ts";
import { contentMistakes, isVisibleTo, resourceUriOf } from "../rules/tool-rules.ts";
import { appContext } from "./app-context.ts";
import { chatGptToolKeys } from "./chatgpt-meta.ts";
import { withJsonMirror } from "./mirror.ts";
import type { Report } from "./runtime-event.ts";
import { intercept, observeTool, registeredTool } from "./sdk-internals.ts";
import { SetupError } from "./setup-error.ts";
import type { WidgetCatalog } from "./widget-catalog.ts";

export interface ToolLayerOptions {
  catalog: WidgetCatalog;
  report: Report;
  /** The tools that set `mirror: false`. */
  unmirrored: Set<string>;
}

function bound(tool: Tool, currentUri: (uri: string) => string): Tool {
  const declared = resourceUriOf(tool);
  const ui = tool._meta?.ui ?? (declared === undefined ? undefined : {});
  if (!isRecord(ui)) return tool;
  const resourceUri = declared && currentUri(declared);
  const binding = resourceUri && { ui: { ...ui, resourceUri }, [FLAT_URI_KEY]: resourceUri };
  return { ...tool, _meta: { ...chatGptToolKeys(tool, resourceUri), ...tool._meta, ...binding } };
}

/** Binds tools to widgets in every form that hosts read, and makes results reach hosts without apps. */
export function addToolLayer(server: McpServer, { catalog, report, unmirrored }: ToolLayerOptions): void {
  intercept<ListToolsResult>(server, "tools/list", async (request, ctx, next) => {
    const result = await next(request, ctx);
    return { ...result, tools: result.tools.map((tool) => bound(tool, (uri) => catalog.currentUri(uri, server))) };
  });

  intercept<CallToolResult>(server, "tools/call", async (request, ctx, next) => {
    const name = String(request.params.name);
    const tool = registeredTool(server, name);
    if (!tool) return next(request, appContext(server, ctx));

    observeTool(tool, async (run) => {
      try {
        const result = await run();
        if (!isRecord(result)) {
          throw new SetupError(
            `The handler of ${name} returned no result. Return { content: [{ type: "text", text: "…" }] }.`,
          );
        }
        if (resourceUriOf(tool) && result.resultType !== "input_required") {
          for (const finding of about("tool", name, contentMistakes(result))) report({ type: "finding", finding });
        }
        return result;
      } catch (error) {
        report({ type: "error", error, tool: name });
        throw error;
      }
    });

    const started = performance.now();
    let failed = true;
    try {
      const result = await next(request, appContext(server, ctx));
      failed = result.isError === true;
      // Only a widget calls an app-only tool, and hosts pass those results whole.
      return isVisibleTo(tool, "model") && !unmirrored.has(name) ? withJsonMirror(result) : result;
    } finally {
      report({ type: "call", tool: name, ms: performance.now() - started, failed });
    }
  });
}
