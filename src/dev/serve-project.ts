import type { Finding, FrameFinder } from "../diagnostics/finding.ts";
import type { TestUser } from "../mcp-client/sign-in/account-state.ts";
import type { Project } from "../project/project.ts";
import { findProjectRoot } from "../project/root.ts";
import { UserError } from "../support/user-error.ts";
import { startDevServer } from "./listen/dev-server.ts";
import { McpProxy } from "./proxy/proxy.ts";
import { DevSession } from "./session.ts";
import type { Terminal } from "./status/terminal.ts";
import type { ToolThrows } from "./status/tool-throws.ts";
import { testUsersOf } from "./test-users.ts";

export interface ServedProject {
  /** The MCP endpoint, on loopback. */
  url: string;
  project: Project;
  /** The runtime's validation, including the mistakes in `defineApp` that never reach the wire. It grows as tools are called. */
  findings: Finding[];
  findFrames: FrameFinder;
  throws: ToolThrows;
  /** Undefined if the app has no auth. */
  testUsers: TestUser[] | undefined;
  close(): Promise<void>;
}

export interface ServeOptions {
  root?: string;
  headers: Record<string, string>;
  /** Whether a widget that doesn't compile is an error. */
  needsWidgets: boolean;
}

/**
 * Serves a project's current sources once, with its widgets as a build has them but for
 * the names of their scripts, for commands and tests.
 * What the user's code prints, and the errors that it throws, go to stderr.
 */
export async function serveProject({ root: folder, headers, needsWidgets }: ServeOptions): Promise<ServedProject> {
  const root = findProjectRoot(folder);
  const terminal: Terminal = {
    write: (text) => process.stderr.write(text),
    log: (topic, text, tone) =>
      isReady && tone === "error" && topic !== "app" && process.stderr.write(`${topic}: ${text}\n`),
  };
  let isReady = false;
  const upstream = { headers, stdout: 2, sharesServer: true } as const;
  const session = new DevSession({ root, terminal, live: false, namesScripts: true, ...upstream });
  await session.started();
  if (needsWidgets) await session.widgets.documents();
  const error = session.error ?? (needsWidgets ? session.widgets.errors[0] : undefined);
  const { deployment } = session.supervisor;
  if (error || !deployment) {
    await session.close();
    throw new UserError(error ?? "The server ended as it started.", 2);
  }
  await session.status.inspect(deployment);
  isReady = true;
  const server = await startDevServer(session, {
    host: "127.0.0.1",
    port: 0,
    defaultPort: 0,
    allowHosts: [],
    headers: {},
    terminal,
    proxy: new McpProxy(session),
    pages: false,
  });
  session.emit("reachable", server.origin);
  return {
    url: `${server.origin}/mcp`,
    project: session.project,
    findFrames: session.findFrames,
    throws: session.status.throws,
    testUsers: testUsersOf(session).list(),
    get findings(): Finding[] {
      return [...session.status.findings, ...session.status.callFindings.values()];
    },
    close: async () => void (await Promise.all([server.close(), session.close()])),
  };
}
