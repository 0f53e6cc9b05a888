// What commands and tests need to know of a served project, beyond MCP. A running dev answers the same over HTTP.

import type { IncomingMessage, ServerResponse } from "node:http";
import { json } from "node:stream/consumers";
import type { Finding, Place, SourceFrame } from "../diagnostics/finding.ts";
import type { TestUser } from "../mcp-client/sign-in/account-state.ts";
import { locate } from "../project/places.ts";
import { messageOf } from "../support/user-error.ts";
import type { DevSession } from "./session.ts";
import { TEST_USER_SECRET, testUsersOf } from "./test-users.ts";
import { WrongEndpointError } from "./upstream/upstream.ts";

export interface ProjectStatus {
  root: string;
  /** Why the latest sources failed to compile or load. */
  error?: string;
  /** Undefined if the app has no auth. */
  testUsers?: TestUser[];
  testUserSecret: string;
}

export interface ProjectApi {
  /** Waits for pending reloads. With `needsWidgets`, a widget that doesn't compile is an error. */
  status(needsWidgets: boolean): Promise<ProjectStatus>;
  /** The runtime's validation, including the mistakes in `defineApp` that never reach the wire. It grows as tools are called. */
  findings(): Promise<Finding[]>;
  findFrames(stack: string): Promise<SourceFrame[]>;
  /** For a finding that has no place of its own. */
  placeOf(finding: Finding): Promise<Place | undefined>;
}

/** Returns the first error. */
async function compileWidgets({ widgets }: DevSession): Promise<string | undefined> {
  await widgets.documents();
  return widgets.errors[0] ?? widgets.build().then(() => undefined, messageOf);
}

/** Where a tool threw, or else where the finding's subject is defined. */
export function placeOf({ status, project }: DevSession, finding: Finding): Place | undefined {
  return status.toolErrors.placeOf(finding) ?? locate(project, finding, status.definitionOf(finding.subject));
}

export function projectApi(session: DevSession): ProjectApi {
  return {
    async status(needsWidgets) {
      await session.settled();
      await session.started();
      const { deployment } = session.supervisor;
      const serverError = session.error ?? (deployment ? undefined : "The server ended as it started.");
      const error = serverError ?? (needsWidgets ? await compileWidgets(session) : undefined);
      if (deployment && !error) await session.status.inspect(deployment);
      const failure = deployment?.health.error;
      const wrongEndpoint = failure instanceof WrongEndpointError ? failure.message : undefined;
      const testUsers = testUsersOf(session).list();
      return { root: session.project.root, error: error ?? wrongEndpoint, testUsers, testUserSecret: TEST_USER_SECRET };
    },
    async findings() {
      await session.filesChecked();
      return [...session.status.findings, ...session.status.callFindings.values()];
    },
    findFrames: async (stack) => session.findFrames(stack),
    placeOf: async (finding) => placeOf(session, finding),
  };
}

/** Answers a request that session/dev-client.ts made. */
export async function serveProjectApi(session: DevSession, req: IncomingMessage, res: ServerResponse): Promise<void> {
  const { method, argument } = (await json(req)) as { method: keyof ProjectApi; argument: never };
  const result = await projectApi(session)[method](argument);
  res.writeHead(200, { "content-type": "application/json" }).end(JSON.stringify({ result }));
}
