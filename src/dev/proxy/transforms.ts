// What dev adds to a server's answers.

import type { Tool } from "@modelcontextprotocol/server";
import type { WireResource } from "../../diagnostics/rules/resource-rules.ts";
import { isRecord } from "../../diagnostics/shape.ts";
import { APP_MIME_TYPE } from "../../protocol/constants.ts";
import { LIVE_TOOL, LOAD_ERROR_KEY } from "../../protocol/live-protocol.ts";
import { type Fields, METHOD_NOT_FOUND, modernVersionOf, rpcResult } from "../mcp/messages.ts";
import { type Reply, readAnswer } from "../mcp/reply.ts";
import type { ProxyRequest } from "../mcp/request.ts";
import type { DevSession } from "../session.ts";
import { createFileUrlRewriter } from "./served-files.ts";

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

async function mapResult(reply: Reply, transform: (result: Fields) => Fields): Promise<Reply> {
  const answered = await readAnswer(reply);
  const { answer } = answered;
  return answer?.result ? answered.with({ ...answer, result: transform(answer.result) }) : answered.reply;
}

/** Dev serves widgets as resources, and in the 2025 era it can announce a changed list for any server. */
export function withCapabilities({ client, message }: ProxyRequest, reply: Reply): Promise<Reply> {
  return mapResult(reply, (result) => {
    if (client && typeof result.protocolVersion === "string") client.protocolVersion = result.protocolVersion;
    const capabilities: Fields = { resources: {}, ...(result.capabilities as Fields) };
    for (const list of modernVersionOf(message) ? [] : ["tools", "resources", "prompts"])
      if (isRecord(capabilities[list])) capabilities[list] = { ...capabilities[list], listChanged: true };
    return { ...result, capabilities };
  });
}

export function withTools(session: DevSession, request: ProxyRequest, reply: Reply, isLive: boolean): Promise<Reply> {
  return mapResult(reply, (result) => {
    if (!Array.isArray(result.tools)) return result;
    session.status.addTools(result.tools);
    const isListed = isLive && !request.message.params?.cursor && session.supervisor.state !== "down";
    const mark = session.error && { _meta: { ...(result._meta as Fields), [LOAD_ERROR_KEY]: true } };
    return { ...result, ...mark, tools: isListed ? [...result.tools, RELOAD_TOOL] : result.tools };
  });
}

/** Some hosts take a widget's csp from its listing. */
export async function withFileOrigin(session: DevSession, request: ProxyRequest, reply: Reply): Promise<Reply> {
  const rewriteFileUrls = await createFileUrlRewriter(session, request);
  if (!rewriteFileUrls) return reply;
  return mapResult(reply, (result) =>
    Array.isArray(result.resources) ? { ...result, resources: result.resources.map(rewriteFileUrls) } : result,
  );
}

/** Lists the widgets that the server doesn't, even for a server that has no resources at all. */
export async function withWidgetFiles(
  { widgets }: DevSession,
  { message }: ProxyRequest,
  reply: Reply,
): Promise<Reply> {
  const answered = await readAnswer(reply);
  const key = message.method === "resources/list" ? "resources" : "resourceTemplates";
  const hasNone = answered.answer?.error?.code === METHOD_NOT_FOUND;
  const answer = hasNone ? rpcResult(message, { [key]: [] }) : answered.answer;
  if (!answer?.result) return answered.reply;
  const listed = answer.result.resources;
  const isWholeList = Array.isArray(listed) && !message.params?.cursor && !answer.result.nextCursor;
  if (!isWholeList) return answered.with(answer);

  const listedNames = listed.map(({ uri }: WireResource) => widgets.nameOf(uri));
  const files = widgets.names
    .filter((name) => !listedNames.includes(name))
    .map((name) => ({ uri: widgets.uriOf(name), name, mimeType: APP_MIME_TYPE }));
  return answered.with({ ...answer, result: { ...answer.result, resources: [...listed, ...files] } });
}
