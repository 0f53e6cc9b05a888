import type { VNode } from "preact";
import { online, status } from "./state/server.ts";

/** The account bar says this, so it isn't reported as a problem. */
function awaitsSignIn(): boolean {
  return Boolean(status.value?.unreachable && status.value.account?.oauth?.isRefused);
}

function health(): { label: string; tone: string } {
  if (!online.value) return { label: "Disconnected", tone: "bad" };
  if (!status.value) return { label: "Connecting", tone: "idle" };
  if (status.value.loadError) return { label: "Failed to load", tone: "bad" };
  if (awaitsSignIn()) return { label: "Needs sign-in", tone: "idle" };
  return status.value.unreachable ? { label: "Disconnected", tone: "bad" } : { label: "Connected", tone: "good" };
}

export function ServerIdentity(): VNode {
  const { server, protocolVersion, address } = status.value ?? {};
  const { label, tone } = health();
  return (
    <div class="identity" title={address}>
      <h1>
        {server?.title ?? server?.name ?? "Workbench"} <span class="version">{server?.version}</span>
      </h1>
      <p role="status">
        <span class={`dot ${tone}`} />
        {label}
        {tone === "good" && ` · MCP ${protocolVersion}`}
      </p>
    </div>
  );
}

function serverProblem(): { title: string; advice: string; output?: string } | undefined {
  const { loadError, unreachable, isDev, account, tools = [] } = status.value ?? {};
  if (!online.value) {
    const advice = `Start mcp-app ${isDev ? "dev" : "inspect"} again, and this page will reconnect by itself.`;
    return { title: "The connection is lost.", advice };
  }
  if (loadError) {
    const advice = `${tools.length > 0 && !unreachable ? "The last good version still answers. " : ""}Save a fix to go on.`;
    return { title: "The server failed to load.", advice, output: loadError };
  }
  if (!unreachable || awaitsSignIn()) return undefined;
  const mayBeAuth = account?.testUsers && account.actingAs === undefined;
  const hint = mayBeAuth ? " If the app's auth is the cause, dev's terminal says why." : "";
  return { title: "The server doesn't answer.", advice: `${unreachable}${hint} Trying again…` };
}

export function ServerBanner(): VNode | null {
  const found = serverProblem();
  if (!found) return null;
  return (
    <div class="banner" role="alert">
      <p>
        <strong>{found.title}</strong> {found.advice}
      </p>
      {found.output && <pre>{found.output}</pre>}
    </div>
  );
}
