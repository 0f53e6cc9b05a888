import type {
  CallToolResult,
  ListToolsResult,
  McpServer,
  ReadResourceResult,
  ServerContext,
  Tool,
} from "@modelcontextprotocol/server";
import { APP_MIME_TYPE } from "../../rules/constants.ts";
import { scriptSafeJson } from "../../rules/dev-marks.ts";
import { LIVE_TOOL, POLL_URI, type Poll, type PollReply, type Report } from "../../rules/live-protocol.ts";
import { appContext } from "../../runtime/app-context.ts";
import { handlerOf, intercept, signalOf } from "../../runtime/sdk-internals.ts";
import { shellDocument, toVersion } from "./documents.ts";
import type { HeldPolls } from "./held-polls.ts";

export interface LiveOptions {
  project: string;
  polls: HeldPolls;
  readOnlyTools(): Promise<string[]>;
  compileErrorOf(uri: string): string | undefined;
  onReports(uri: string, reports: Report[]): void;
  /** Whether the client said that it shows apps, where the request itself cannot tell. */
  supportsApps: boolean | undefined;
}

const RELOAD_TOOL: Tool = {
  name: LIVE_TOOL,
  description: "Lets an open widget load its latest version during development. Not for the model.",
  inputSchema: { type: "object", properties: { uri: { type: "string" } }, required: ["uri"] },
  annotations: {
    title: "Live reload",
    readOnlyHint: true,
    destructiveHint: false,
    idempotentHint: true,
    openWorldHint: false,
  },
  _meta: { ui: { visibility: ["app"] }, "openai/visibility": "private", "openai/widgetAccessible": true },
};

function isWidget(item: ReadResourceResult["contents"][number]): item is typeof item & { text: string } {
  return item.mimeType === APP_MIME_TYPE && "text" in item;
}

/**
 * Wraps every widget in the shell, and answers the shell's polls. A poll makes an ordinary read of the widget, so
 * computed HTML and access rules hold for it as for any other.
 */
export function addLiveChannel(
  server: McpServer,
  { project, polls, readOnlyTools, compileErrorOf, onReports, supportsApps }: LiveOptions,
): void {
  const plainRead = handlerOf<ReadResourceResult>(server, "resources/read");

  async function answer(asked: unknown, ctx: ServerContext): Promise<string> {
    const [, uri, query = ""] = POLL_URI.exec(String(asked)) ?? [];
    if (!uri) throw new Error("This is not a live reload request.");
    const poll: Poll = JSON.parse(decodeURIComponent(query));
    const pauseMs =
      poll.wait && poll.cursor === polls.cursor ? await polls.wait(poll.wait, signalOf(ctx), poll.holdMs) : undefined;
    const reply: PollReply = { cursor: polls.cursor, pauseMs };
    if (poll.cursor === reply.cursor && !poll.reports) return JSON.stringify(reply);

    const read = await plainRead?.({ method: "resources/read", params: { uri } }, ctx);
    if (Array.isArray(poll.reports)) {
      onReports(uri, poll.reports);
      return JSON.stringify(reply);
    }
    const widget = toVersion(read?.contents.find(isWidget)?.text ?? "", poll.libraries);
    const error = compileErrorOf(uri) ?? null;
    return scriptSafeJson({
      ...reply,
      error,
      readOnlyTools: await readOnlyTools(),
      ...(widget.version !== poll.version && !error && { widget }),
    } satisfies PollReply);
  }

  intercept<ReadResourceResult>(server, "resources/read", async (request, ctx, next) => {
    const uri = String(request.params.uri);
    // Some hosts relay a read only if it has the MIME type of an app.
    if (POLL_URI.test(uri)) return { contents: [{ uri, mimeType: APP_MIME_TYPE, text: await answer(uri, ctx) }] };
    const { cursor } = polls;
    const result = await next(request, ctx);
    if (!uri.startsWith("ui://") || !Array.isArray(result?.contents)) return result;
    const facts = { uri, project, cursor, readOnlyTools: await readOnlyTools() };
    const wrap = (html: string): string =>
      shellDocument({ ...facts, widget: toVersion(html), error: compileErrorOf(uri) });
    return {
      ...result,
      contents: result.contents.map((item) => (isWidget(item) ? { ...item, text: wrap(item.text) } : item)),
    };
  });

  intercept<CallToolResult>(server, "tools/call", async (request, ctx, next) => {
    if (request.params.name !== LIVE_TOOL) return next(request, ctx);
    const text = await answer((request.params.arguments as { uri?: unknown } | undefined)?.uri, ctx);
    return { content: [{ type: "text", text }] };
  });

  intercept<ListToolsResult>(server, "tools/list", async (request, ctx, next) => {
    const result = await next(request, ctx);
    // A host without apps ignores visibility, and would offer the tool to the model.
    const isListed = (appContext(server, ctx).supportsApps ?? supportsApps) !== false && !request.params.cursor;
    return isListed ? { ...result, tools: [...result.tools, RELOAD_TOOL] } : result;
  });
}
