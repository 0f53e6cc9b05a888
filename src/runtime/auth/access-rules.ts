import type { JSONRPCRequest, McpServer } from "@modelcontextprotocol/server";
import { resourceUriOf } from "../../diagnostics/metadata/tool.ts";
import { APP_MIME_TYPE, widgetUri } from "../../protocol/constants.ts";
import type { AppDefinition, FactoryContext } from "../define/app-definition.ts";
import type { McpRequest } from "../mcp/layer.ts";
import { registeredResource, registeredTools } from "../sdk/sdk-internals.ts";
import type { WidgetCatalog } from "../widgets/widget-catalog.ts";
import { type Access, hasIssuer, type Identity } from "./settings.ts";

export interface Denial {
  message: string;
  /** Set when the caller has the role, so that a token with these scopes would be let in. */
  scopes?: readonly string[];
}

export type Caller = Pick<FactoryContext, "identity" | "authInfo">;

const NO_TOOL: Denial = {
  message:
    "Forbidden: none of your tools shows this widget. To share it, name it in a tool's widget, or give it roles or scopes in defineApp.",
};

export const isRestricted = (access: Access): boolean => access.roles !== undefined || access.scopes !== undefined;

const missingScopes = (scopes: readonly string[]): Denial => ({
  message: `Forbidden: this needs the scope ${scopes.join(" and ")}.`,
  scopes,
});

export function denialOf(access: Access | undefined, identity: Identity | undefined): Denial | undefined {
  const { roles, scopes } = access ?? {};
  if (roles && !roles.some((role) => identity?.roles.includes(role)))
    return { message: `Forbidden: this needs the role ${roles.join(" or ")}.` };
  return scopes && !scopes.every((scope) => identity?.scopes.includes(scope)) ? missingScopes(scopes) : undefined;
}

/** What each tool and widget asks of its caller. */
export class AccessRules {
  readonly #tools: Map<string, Access>;
  readonly #widgets: Map<string | undefined, Access>;
  readonly #catalog: WidgetCatalog;
  readonly #isOpen: boolean;
  /** The scopes that every request needs. Undefined when there is no issuer to ask for any. */
  readonly baseScopes: readonly string[] | undefined;

  constructor({ tools = [], widgets = {}, auth }: AppDefinition, catalog: WidgetCatalog) {
    this.baseScopes = hasIssuer(auth) ? (auth.requiredScopes ?? []) : undefined;
    this.#tools = new Map(tools.filter(isRestricted).map((tool) => [tool.name, tool]));
    this.#widgets = new Map(Object.entries(widgets).filter(([, options]) => isRestricted(options)));
    this.#catalog = catalog;
    this.#isOpen = auth?.type === "none";
  }

  ofTool(name: unknown): Access | undefined {
    return this.#tools.get(String(name));
  }

  /** A widget's own roles and scopes. */
  ofResource(uri: unknown): Access | undefined {
    return this.#widgets.get(this.#catalog.nameOf(this.#canonical(uri)));
  }

  /** Why the caller may not make this request. `server` returns their server, with all its tools. */
  async check(
    { method, params }: McpRequest,
    caller: Caller,
    server: () => McpServer | Promise<McpServer>,
  ): Promise<Denial | undefined> {
    if (method === "tools/call") return denialOf(this.ofTool(params.name), caller.identity);
    if (method !== "resources/read") return undefined;
    const own = this.ofResource(params.uri);
    if (own) return denialOf(own, caller.identity);
    const uri = this.#canonical(params.uri);
    return uri.startsWith("ui://") ? this.#checkByTools(uri, caller, await server()) : undefined;
  }

  /** The SDK looks a resource up by its normalised URL, so every spelling of one must meet the same rule. */
  #canonical(uri: unknown): string {
    const text = String(uri);
    const normalised = URL.canParse(text) ? new URL(text).href.replace(/[?#].*/, "") : text;
    const name = this.#catalog.nameOf(text) ?? this.#catalog.nameOf(normalised);
    return name === undefined ? normalised : widgetUri(name);
  }

  /** A widget with no rules of its own is for those who may call one of its tools. */
  async #checkByTools(uri: string, caller: Caller, server: McpServer): Promise<Denial | undefined> {
    const resource = registeredResource(server, uri);
    if (resource?.scopeChallenge) return undefined;
    const tools = registeredTools(server).filter(
      ([, tool]) =>
        tool.enabled && this.#canonical(resourceUriOf(tool) ?? tool._meta?.["openai/outputTemplate"]) === uri,
    );
    if (tools.length === 0) {
      // `setup` may register its tool for some callers only.
      const isWidget = resource
        ? (resource.metadata?.mimeType ?? APP_MIME_TYPE) === APP_MIME_TYPE
        : this.#catalog.nameOf(uri) !== undefined;
      return isWidget && !this.#isOpen ? NO_TOOL : undefined;
    }
    const denials = await Promise.all(tools.map(([name]) => this.#checkTool(name, caller, server)));
    if (denials.includes(undefined)) return undefined;
    return denials.find((denial) => denial?.scopes) ?? denials[0];
  }

  async #checkTool(name: string, { identity, authInfo }: Caller, server: McpServer): Promise<Denial | undefined> {
    const denial = denialOf(this.ofTool(name), identity);
    // The SDK challenges nobody over stdio.
    if (denial || !authInfo) return denial;
    const request: JSONRPCRequest = { jsonrpc: "2.0", id: 0, method: "tools/call", params: { name, arguments: {} } };
    const challenge = await server.resolveScopeChallenge({ request, authInfo });
    return challenge && missingScopes(challenge.scopes);
  }
}
