import type { Project } from "../project/project.ts";
import { findProjectRoot } from "../project/root.ts";
import type { Finding } from "../rules/finding.ts";
import { UserError } from "../support/user-error.ts";
import { openFrontDoor } from "./proxy/front-door.ts";
import { DevSession } from "./session.ts";
import type { Terminal } from "./terminal.ts";

export interface ServedProject {
  /** The MCP endpoint, on loopback. */
  url: string;
  project: Project;
  /** The runtime's validation, including the mistakes in `defineApp` that never reach the wire. It grows as tools are called. */
  findings: Finding[];
  close(): Promise<void>;
}

/**
 * Serves a project's current sources once, with its widgets exactly as a build has them, for commands and tests.
 * What the user's code prints, and the errors that it throws, go to stderr.
 */
export async function serveProject(folder?: string): Promise<ServedProject> {
  const root = findProjectRoot(folder);
  const terminal: Terminal = {
    write: (text) => process.stderr.write(text),
    log: (topic, text, tone) =>
      isReady && tone === "error" && topic !== "app" && process.stderr.write(`${topic}: ${text}\n`),
  };
  let isReady = false;
  const session = new DevSession({ root, live: false, terminal, stdout: 2 });
  await session.started();
  await session.widgets.documents();
  const error = session.error ?? session.widgets.errors[0];
  if (error) {
    await session.close();
    throw new UserError(error, 2);
  }
  await session.status.inspect(await session.supervisor.acquire());
  isReady = true;
  const door = await openFrontDoor(session, {
    host: "127.0.0.1",
    port: 0,
    defaultPort: 0,
    allowHosts: [],
    headers: {},
    terminal,
    pages: false,
  });
  return {
    url: `${door.origin}/mcp`,
    project: session.project,
    get findings(): Finding[] {
      return [...session.status.findings, ...session.status.callFindings.values()];
    },
    close: async () => void (await Promise.all([door.close(), session.close()])),
  };
}
