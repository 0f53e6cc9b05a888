import type { VNode } from "preact";
import { useId, useState } from "preact/hooks";
import type { AccountState, TestUser } from "../../mcp-client/sign-in/account-state.ts";
import { BASE_PATH } from "../server/status.ts";
import { online, status } from "./state/server.ts";

const ADDRESS = `${BASE_PATH}/account`;

const listed = (names: string[] = []): string => names.join(", ") || "none";

function summary({ oauth, testUsers, actingAs }: AccountState): string {
  const user = testUsers?.find(({ name }) => name === actingAs);
  if (user) return `Roles: ${listed(user.roles)} · Scopes: ${listed(user.scopes)}`;
  if (oauth?.missingScopes.length) return `The server asks for more scopes: ${listed(oauth.missingScopes)}.`;
  if (oauth?.login) {
    const { name, scopes } = oauth.login;
    return `Signed in${name ? ` as ${name}` : ""} · Scopes: ${listed(scopes)}`;
  }
  if (oauth) return "This server asks you to sign in.";
  return testUsers?.length
    ? "Choose one to use the app without a token."
    : "To try this app's access rules, add testUsers to mcp-app.config.ts.";
}

function UserChoice(props: { users: TestUser[]; chosen: string; onChoose(name: string): void }): VNode {
  const id = useId();
  return (
    <>
      <label for={id}>Test user</label>
      <select id={id} value={props.chosen} onChange={(event) => props.onChoose(event.currentTarget.value)}>
        <option value="">None</option>
        {props.users.map(({ name }) => (
          <option key={name} value={name}>
            {name}
          </option>
        ))}
      </select>
    </>
  );
}

/** Who the workbench is to the server. Nothing, for a server without auth. */
export function AccountBar(): VNode | null {
  const [refusal, setRefusal] = useState("");
  const account = status.value?.account;
  if (!account || !online.value) return null;
  const { testUsers = [], actingAs } = account;
  const oauth = actingAs === undefined ? account.oauth : undefined;
  const needsSignIn = oauth && (!oauth.login || oauth.isRefused || oauth.missingScopes.length > 0);

  async function post(action: string, body: object = {}): Promise<void> {
    const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
    // A lost connection has a banner of its own.
    const response = await fetch(`${ADDRESS}/${action}`, init).catch(() => undefined);
    setRefusal(response && !response.ok ? await response.text() : "");
  }

  return (
    <section class="account" aria-label="Account">
      {testUsers.length > 0 && (
        <UserChoice
          users={testUsers}
          chosen={actingAs ?? ""}
          onChoose={(name) => post("test-user", { name: name || undefined })}
        />
      )}
      <p aria-live="polite">
        {summary(account)} <span class="error-text">{refusal || oauth?.problem}</span>
      </p>
      {needsSignIn && (
        <form method="post" action={`${ADDRESS}/sign-in`} target="_blank" rel="noopener">
          <button type="submit" class="primary">
            {oauth.login ? "Sign in again" : "Sign in"}
          </button>
        </form>
      )}
      {oauth?.login && (
        <button type="button" onClick={() => post("sign-out")}>
          Sign out
        </button>
      )}
    </section>
  );
}
