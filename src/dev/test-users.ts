// A request names a test user in a header, with a secret that never leaves this process. So only dev's own pages, and
// a command or test that serves the project itself, can act as one.
import { randomUUID } from "node:crypto";
import type { IncomingMessage } from "node:http";
import type { FetchLike } from "@modelcontextprotocol/client";
import type { TestUsers } from "../mcp-client/sign-in/account.ts";
import type { TestUser } from "../mcp-client/sign-in/account-state.ts";
import { looksLocal } from "../support/local-guard.ts";
import type { DevSession } from "./session.ts";

export const TEST_USER_HEADER = "mcp-app-test-user";

const secret = randomUUID();

export function testUsersOf(session: DevSession): TestUsers {
  let hasAuth = false;
  function list(): TestUser[] | undefined {
    const { deployment } = session.supervisor;
    // Between two copies the last answer holds, or a request made during a save would be someone else's.
    if (deployment) hasAuth = deployment.server.app?.hasAuth === true;
    return hasAuth ? Object.entries(session.project.testUsers).map(([name, user]) => ({ ...user, name })) : undefined;
  }
  return { list, fetchAs };
}

/** Only for requests to this process's own HTTP server. */
export function fetchAs(user: TestUser): FetchLike {
  const claim = `${secret} ${Buffer.from(JSON.stringify(user)).toString("base64url")}`;
  return (url, init) => {
    const headers = new Headers(init?.headers);
    headers.set(TEST_USER_HEADER, claim);
    return fetch(url, { ...init, headers });
  };
}

/** The test user whom a request may act as, still encoded. */
export function testUserOf(req: IncomingMessage): string | undefined {
  const [claimed, user] = req.headers[TEST_USER_HEADER]?.toString().split(" ") ?? [];
  return claimed === secret && looksLocal(req) ? user : undefined;
}
