import type { McpServer, Transport } from "@modelcontextprotocol/server";
import { about, type Finding } from "../../diagnostics/finding.ts";
import type { WireResource } from "../../diagnostics/metadata/resource.ts";
import { resourceUriOf, unlistableTools, unlistedSchema, type WireTool } from "../../diagnostics/metadata/tool.ts";
import { validateSurface } from "../../diagnostics/metadata/validate.ts";
import { isResourceNotFound } from "../../diagnostics/sdk-errors.ts";
import { deadline } from "../../protocol/deadline.ts";
import { PendingRequests } from "../../protocol/pending-requests.ts";
import { type CallSites, callSitesOf } from "../define/call-sites.ts";
import { validateDefinition } from "../define/definition-rules.ts";
import { schemaErrors } from "../define/schema-errors.ts";
import type { Runtime } from "../runtime.ts";
import { registeredResource, unlistedSchemas } from "../sdk/sdk-internals.ts";

export interface Inspection {
  findings: Finding[];
  callSites: CallSites;
  /** What a read of each widget gives, without its HTML. */
  widgets: WireResource[];
  /** False if tools/list failed or never answered, so that the list of tools says nothing. */
  isToolListKnown: boolean;
  /** Each list as JSON, to tell whether it changed. */
  lists: Record<"tools" | "resources" | "prompts", string>;
}

type Reply = { result?: Record<string, unknown[]>; error?: { message: string }; isLate?: boolean };
type Ask = (method: string, params?: Record<string, unknown>) => Promise<Reply>;

const REPLY_MS = deadline("inspectReply", 20_000);

/** The SDK's client and transports would take longer to load than these few requests take. */
async function connectBare(server: McpServer): Promise<Ask> {
  const pending = new PendingRequests<Reply>();
  const transport: Transport = {
    start: async () => {},
    close: async () => transport.onclose?.(),
    async send(message) {
      if ("id" in message && !("method" in message)) pending.resolve(message.id, message as Reply);
    },
  };
  await server.connect(transport);
  return (method, params = {}) => {
    const id = pending.nextId();
    const timer = setTimeout(() => pending.resolve(id, { isLate: true }), REPLY_MS);
    const reply = pending.waitFor(id).finally(() => clearTimeout(timer));
    transport.onmessage?.({ jsonrpc: "2.0", id, method, params });
    return reply;
  };
}

/** Asks the app what it serves, as a host would, and finds its mistakes. No tool runs. */
export async function inspect(runtime: Runtime): Promise<Inspection> {
  const { definition, catalog } = runtime;
  const server = await runtime.createOpenServer({ era: "legacy" });
  const ask = await connectBare(server);
  const [toolList, resourceList, templateList, promptList] = await Promise.all(
    ["tools/list", "resources/list", "resources/templates/list", "prompts/list"].map((method) => ask(method)),
  );
  const tools = (toolList?.result?.tools ?? []) as WireTool[];
  const resources = (resourceList?.result?.resources ?? []) as WireResource[];

  // Only what the user's own callbacks serve is read: the rest is known without compiling it.
  const uris = new Set([...resources.map(({ uri }) => uri), ...tools.flatMap((tool) => resourceUriOf(tool) ?? [])]);
  const ownUris = [...uris].filter(
    (uri) => uri.startsWith("ui://") && (!catalog.nameOf(uri) || registeredResource(server, uri)),
  );
  const reads = await Promise.all(ownUris.map(async (uri) => ({ uri, ...(await ask("resources/read", { uri })) })));
  const contents = [
    ...catalog.names().map((name) => catalog.describe(name)),
    ...reads.flatMap(({ uri, result, error }) =>
      isResourceNotFound(error) ? [] : ((result?.contents ?? [{}]) as WireResource[]).map((item) => ({ ...item, uri })),
    ),
  ];
  await server.close();

  const findings = [
    ...(definition ? validateDefinition(definition, runtime.widgets.names()) : []),
    ...validateSurface({ tools, resources, contents }),
    ...tools.flatMap(({ name }) => about("tool", name, unlistedSchemas(server, name).map(unlistedSchema))),
  ];
  if (toolList?.error) {
    const mistake = unlistableTools(`tools/list fails: ${toolList.error.message}.`, toolList.error.message);
    const problems = schemaErrors(server);
    findings.push(...(problems.length > 0 ? problems : about("app", definition?.name ?? "server", [mistake])));
  }
  if (toolList?.isLate) {
    const cause = `tools/list gave no answer in ${REPLY_MS / 1000} s.`;
    const fix = "Hosts wait for this list, so do slow work in the tools themselves.";
    findings.push(...about("app", definition?.name ?? "server", [{ ...unlistableTools(cause), fix }]));
  }
  const lists = {
    tools: JSON.stringify(tools),
    resources: JSON.stringify([resources, templateList?.result]),
    prompts: JSON.stringify(promptList?.result?.prompts ?? []),
  };
  const widgets = contents.map(({ uri, mimeType, _meta }) => ({ uri, mimeType, _meta }));
  return {
    findings,
    callSites: callSitesOf(definition),
    lists,
    widgets,
    isToolListKnown: toolList?.result !== undefined,
  };
}
