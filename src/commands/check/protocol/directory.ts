// The rules of Claude's connector directory, as of August 2026, that need no browser.
import {
  discoverOAuthProtectedResourceMetadata,
  extractWWWAuthenticateParams,
  type Tool,
} from "@modelcontextprotocol/client";
import type { Mistake } from "../../../diagnostics/finding.ts";
import { resourceUriOf } from "../../../diagnostics/metadata/tool.ts";
import type { Widget } from "../../../diagnostics/rules/widget-rules.ts";
import { isRecord } from "../../../diagnostics/shape.ts";

const LONGEST_NAME = 64;
const AUTH_TIMEOUT_MS = 15_000;

function* annotationMistakes({ annotations = {} }: Tool): Generator<Mistake> {
  const changesThings = annotations.readOnlyHint !== true;
  const required = ["title", ...(changesThings ? ["destructiveHint"] : [])];
  const wanted = [...required, "readOnlyHint", ...(changesThings ? ["idempotentHint"] : []), "openWorldHint"];
  const missing = wanted.filter((key) => [undefined, ""].includes(Reflect.get(annotations, key)));
  if (missing.length === 0) return;
  yield {
    rule: "directory-annotations",
    severity: missing.some((key) => required.includes(key)) ? "error" : "warning",
    cause: `Its annotations lack ${missing.join(", ")}.`,
    fix: "The directory wants a title and each hint that applies. A tool that only reads needs title, readOnlyHint: true and openWorldHint.",
  };
}

export function* directoryToolMistakes(tool: Tool, widgets: Widget[]): Generator<Mistake> {
  if (tool.name.length > LONGEST_NAME) {
    const cause = `Its name has ${tool.name.length} characters.`;
    yield { rule: "directory-tool-name", cause, fix: `Shorten it to ${LONGEST_NAME} or fewer.` };
  }
  yield* annotationMistakes(tool);
  const hasVisibility = isRecord(tool._meta?.ui) && tool._meta.ui.visibility !== undefined;
  if (hasVisibility || resourceUriOf(tool) || !/^[\w.-]+$/.test(tool.name)) return;
  const call = new RegExp(`\\b(callServerTool\\(\\s*\\{\\s*name:|callTool\\()\\s*["'\`]${tool.name}["'\`]`);
  const caller = widgets.find(({ html }) => call.test(html));
  if (!caller) return;
  yield {
    rule: "directory-helper-tool",
    severity: "warning",
    cause: `${caller.uri} calls it, and the model sees it too. The directory wants a widget's helper tools hidden from the model.`,
    fix: 'Set visibility: ["app"], or ["model", "app"] if the model needs it as well.',
  };
}

/** Asks the endpoint with no token, to see what kind it wants. */
export async function directoryAuthMistakes(url: string): Promise<Mistake[]> {
  const signal = AbortSignal.timeout(AUTH_TIMEOUT_MS);
  const response = await fetch(url, {
    method: "POST",
    headers: { "content-type": "application/json", accept: "application/json, text/event-stream" },
    body: JSON.stringify({ jsonrpc: "2.0", id: 1, method: "ping" }),
    signal,
  });
  await response.body?.cancel();
  if (![401, 403].includes(response.status) || extractWWWAuthenticateParams(response).resourceMetadataUrl) return [];
  const discovery = discoverOAuthProtectedResourceMetadata(url, {}, (input, init) => fetch(input, { ...init, signal }));
  if (await discovery.catch(() => undefined)) return [];
  return [
    {
      rule: "directory-auth",
      cause: "The server wants a token but publishes no OAuth metadata, and a static token blocks a listing.",
      fix: "Use OAuth, with protected-resource metadata, or no auth.",
      sourceText: ["auth:"],
    },
  ];
}
