import type { McpServer, Tool } from "@modelcontextprotocol/server";
import { FLAT_URI_KEY } from "../rules/constants.ts";
import { about } from "../rules/finding.ts";
import { isRecord } from "../rules/shape.ts";
import { contentMistakes, isVisibleTo, resourceUriOf } from "../rules/tool-rules.ts";
import { appContext } from "./app-context.ts";
import { chatGptToolKeys } from "./chatgpt-meta.ts";
import type { Layer } from "./layer.ts";
import { withJsonMirror } from "./mirror.ts";
import type { Report } from "./runtime-event.ts";
import { observeTool, registeredTool } from "./sdk-internals.ts";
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

/** Runs a tool's own code, and reports what is wrong with it. */
async function runChecked(name: string, hasWidget: boolean, run: () => unknown, report: Report): Promise<unknown> {
  try {
    const result = await run();
    if (!isRecord(result)) {
      const example = '{ content: [{ type: "text", text: "…" }] }';
      throw new SetupError(`The handler of ${name} returned no result. Return ${example}.`);
    }
    if (hasWidget && result.resultType !== "input_required") {
      for (const finding of about("tool", name, contentMistakes(result))) report({ type: "finding", finding });
    }
    return result;
  } catch (error) {
    report({ type: "error", error, tool: name });
    throw error;
  }
}

/** Binds tools to widgets in every form that hosts read, and makes results reach hosts without apps. */
export function toolLayer(server: McpServer, { catalog, report, unmirrored }: ToolLayerOptions): Layer {
  return {
    async "tools/list"(request, ctx, next) {
      const result = await next(request, ctx);
      return { ...result, tools: result.tools.map((tool) => bound(tool, (uri) => catalog.currentUri(uri, server))) };
    },
    async "tools/call"(request, ctx, next) {
      const name = String(request.params.name);
      const tool = registeredTool(server, name);
      if (!tool) return next(request, appContext(server, ctx));
      observeTool(tool, (run) => runChecked(name, Boolean(resourceUriOf(tool)), run, report));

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
    },
  };
}
