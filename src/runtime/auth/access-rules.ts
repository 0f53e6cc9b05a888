import type { AppDefinition } from "../define/app-definition.ts";
import type { WidgetCatalog } from "../widgets/widget-catalog.ts";
import { type Access, hasIssuer, type Identity } from "./settings.ts";

export interface Denial {
  message: string;
  /** Set when the caller has the role, so that a token with these scopes would be let in. */
  scopes?: readonly string[];
}

export const isRestricted = (access: Access): boolean => access.roles !== undefined || access.scopes !== undefined;

export function denialOf(access: Access | undefined, identity: Identity | undefined): Denial | undefined {
  const { roles, scopes } = access ?? {};
  if (roles && !roles.some((role) => identity?.roles.includes(role)))
    return { message: `Forbidden: this needs the role ${roles.join(" or ")}.` };
  if (scopes && !scopes.every((scope) => identity?.scopes.includes(scope)))
    return { message: `Forbidden: this needs the scope ${scopes.join(" and ")}.`, scopes };
  return undefined;
}

/** What each tool and widget asks of its caller. */
export class AccessRules {
  readonly #tools: Map<string, Access>;
  readonly #widgets: Map<string | undefined, Access>;
  readonly #catalog: WidgetCatalog;
  /** The scopes that every request needs. Undefined when there is no issuer to ask for any. */
  readonly baseScopes: readonly string[] | undefined;

  constructor({ tools = [], widgets = {}, auth }: AppDefinition, catalog: WidgetCatalog) {
    this.baseScopes = hasIssuer(auth) ? (auth.requiredScopes ?? []) : undefined;
    this.#tools = new Map(tools.filter(isRestricted).map((tool) => [tool.name, tool]));
    this.#widgets = new Map(Object.entries(widgets).filter(([, options]) => isRestricted(options)));
    this.#catalog = catalog;
  }

  ofTool(name: unknown): Access | undefined {
    return this.#tools.get(String(name));
  }

  /** The SDK looks a resource up by its normalised URL, so every spelling of one must meet the same rule. */
  ofResource(uri: unknown): Access | undefined {
    const text = String(uri);
    const normalised = URL.canParse(text) ? new URL(text).href.replace(/[?#].*/, "") : text;
    return this.#widgets.get(this.#catalog.nameOf(text) ?? this.#catalog.nameOf(normalised));
  }

  ofRequest(method: unknown, params: Record<string, unknown>): Access | undefined {
    if (method === "tools/call") return this.ofTool(params.name);
    return method === "resources/read" ? this.ofResource(params.uri) : undefined;
  }
}
