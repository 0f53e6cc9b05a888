import type { McpUiResourceCsp } from "@modelcontextprotocol/ext-apps";

export const CSP_KEYS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;

/** An origin, perhaps with a wildcard subdomain, a port or a path. Nothing in it can end a directive. */
const SOURCE_PATTERN =
  /^(?:https?|wss?):\/\/(?:(?:\*\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[a-f\d:]+\])(?::(?:\d{1,5}|\*))?(?:\/[\w.~%@/+=-]*)?$/i;

export function isCspSource(value: unknown): value is string {
  return typeof value === "string" && SOURCE_PATTERN.test(value);
}

/** The policy that the Apps spec gives a widget, by directive. Malformed entries are left out. */
export function cspDirectives(csp: McpUiResourceCsp | undefined): Record<string, string[]> {
  const sources = (key: (typeof CSP_KEYS)[number]): string[] =>
    Array.isArray(csp?.[key]) ? csp[key].filter(isCspSource) : [];
  const orElse = (list: string[], fallback: string): string[] => (list.length > 0 ? list : [fallback]);
  const resources = sources("resourceDomains");
  return {
    "default-src": ["'none'"],
    "script-src": ["'self'", "'unsafe-inline'", ...resources],
    "style-src": ["'self'", "'unsafe-inline'", ...resources],
    "img-src": ["'self'", "data:", ...resources],
    "media-src": ["'self'", "data:", ...resources],
    ...(csp && { "font-src": ["'self'", ...resources] }),
    "connect-src": csp ? ["'self'", ...sources("connectDomains")] : ["'none'"],
    "frame-src": orElse(sources("frameDomains"), "'none'"),
    "object-src": ["'none'"],
    "base-uri": orElse(sources("baseUriDomains"), "'self'"),
  };
}

export function cspHeader(directives: Record<string, string[]>): string {
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(" ")}`)
    .join("; ");
}

const KEY_FOR_DIRECTIVE: Record<string, (typeof CSP_KEYS)[number]> = {
  connect: "connectDomains",
  frame: "frameDomains",
  base: "baseUriDomains",
  script: "resourceDomains",
  style: "resourceDomains",
  img: "resourceDomains",
  media: "resourceDomains",
  font: "resourceDomains",
};

/** The key of a widget's csp that adds to a directive. */
export function cspKeyFor(directive: string): (typeof CSP_KEYS)[number] | undefined {
  return KEY_FOR_DIRECTIVE[directive.split("-")[0] ?? ""];
}

/** What fixes a violation: the csp entry to add, or what to do when no entry can allow it. */
export function cspFix(directive: string, blocked: string): string {
  const key = cspKeyFor(directive);
  if (key && /^(https?|wss?):\/\//.test(blocked) && URL.canParse(blocked)) {
    return `Add to the widget's csp: ${key}: [${JSON.stringify(new URL(blocked).origin)}]`;
  }
  if (blocked === "eval")
    return "No csp entry allows eval or new Function. Use a build of the library that avoids them.";
  if (blocked === "wasm-eval") return "No csp entry allows WebAssembly. Run that work in a tool on the server.";
  if (directive.startsWith("font"))
    return "No csp entry allows data: fonts. Use the host's fonts, or a font URL in resourceDomains.";
  if (directive.startsWith("worker"))
    return "No csp entry allows workers. Run that code in the page, or in a tool on the server.";
  if (blocked.startsWith("blob")) return "No csp entry allows blob: URLs. Use a data: URL.";
  return `No csp entry allows this (${directive}). Inline it, or fetch it through a tool.`;
}
