import type { Client } from "@modelcontextprotocol/client";
import type { Mistake } from "../../../diagnostics/finding.ts";
import { diagnoseServer } from "../../../diagnostics/rules/server-rules.ts";
import { Connection } from "../../../mcp-client/connection.ts";
import { reasonOf } from "../../../mcp-client/open-client.ts";
import type { Surface } from "./surface.ts";

async function mistakesSeenBy(client: Client, { widgets }: Surface, timeout: number): Promise<Mistake[]> {
  const { tools, resources } = client.getServerCapabilities() ?? {};
  const mistakes: Mistake[] = [];
  await client.ping({ timeout }).catch((error) => mistakes.push(diagnoseServer.noPing(reasonOf(error))));
  const undeclared = tools ? undefined : await client.request({ method: "tools/list" }, { timeout }).catch(() => {});
  if (undeclared?.tools.length) mistakes.push(diagnoseServer.undeclaredTools());
  if (!resources && widgets.size > 0) mistakes.push(diagnoseServer.undeclaredResources());
  return mistakes;
}

/** Our client prefers the newest version of MCP. This connects as today's hosts do, in a version of 2025. */
export async function serverMistakes(connection: Connection, surface: Surface, timeout: number): Promise<Mistake[]> {
  const client = await connection.client();
  if (client.getProtocolEra() !== "modern") return mistakesSeenBy(client, surface, timeout);
  const legacy = new Connection(connection.target, { legacy: true });
  try {
    return await mistakesSeenBy(await legacy.client(), surface, timeout);
  } catch (error) {
    return [diagnoseServer.noLegacyVersions(reasonOf(error))];
  } finally {
    await legacy.close();
  }
}
