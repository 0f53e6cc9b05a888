import { homedir } from "node:os";
import { join } from "node:path";

/** A path in the user's own folder for mcp-app. It is outside every project, so no secret is committed or built into one. */
export function homePath(...parts: string[]): string {
  return join(process.env.MCP_APP_HOME || join(homedir(), ".mcp-app"), ...parts);
}
