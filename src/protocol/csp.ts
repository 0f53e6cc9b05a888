import type { McpUiResourceCsp } from "@modelcontextprotocol/ext-apps";

export const CSP_KEYS = ["connectDomains", "resourceDomains", "frameDomains", "baseUriDomains"] as const;
export type CspKey = (typeof CSP_KEYS)[number];

/** Sources by directive. */
export type Policy = Record<string, string[]>;

/** An origin, perhaps with a wildcard subdomain, a port or a path. Nothing in it can end a directive. */
const SOURCE_PATTERN =
  /^(?<scheme>https?|wss?):\/\/(?<host>(?:\*\.)?[a-z\d_-]+(?:\.[a-z\d_-]+)*|\[[a-f\d:]+\])(?::(?<port>\d{1,5}|\*))?(?<path>\/[\w.~%@/+=-]*)?$/i;

/** The URL schemes that a source of each scheme allows. */
const ALLOWED_SCHEMES: Record<string, string[]> = {
  http: ["http:", "https:"],
  https: ["https:"],
  ws: ["ws:", "wss:"],
  wss: ["wss:"],
};

export function isCspSource(value: unknown): value is string {
  return typeof value === "string" && SOURCE_PATTERN.test(value);
}

export function parseCspSource(source: string): { scheme: string; host: string; port?: string; path: string } {
  const { scheme = "", host = "", port, path = "/" } = SOURCE_PATTERN.exec(source)?.groups ?? {};
  return { scheme: scheme.toLowerCase(), host: host.toLowerCase(), port, path };
}

export function isSecureSource(source: string): boolean {
  return ["https", "wss"].includes(parseCspSource(source).scheme);
}

/** Whether a source is for a URL's origin, whatever its path. */
export function allowsOrigin(source: string, url: URL): boolean {
  const { scheme, host, port } = parseCspSource(source);
  const usualPort = ["https:", "wss:"].includes(url.protocol) ? "443" : "80";
  const fitsScheme = ALLOWED_SCHEMES[scheme]?.includes(url.protocol) ?? false;
  const fitsHost = host.startsWith("*.") ? url.hostname.endsWith(host.slice(1)) : url.hostname === host;
  // A source on the default http port also allows the default https one.
  const isUsual = port === undefined || (port === "80" && !isSecureSource(source));
  const fitsPort = port === "*" || (isUsual ? usualPort : port) === (url.port || usualPort);
  return fitsScheme && fitsHost && fitsPort;
}

/** Whether a source lets the browser load a URL. */
export function allowsUrl(source: string, url: URL): boolean {
  const { path } = parseCspSource(source);
  const fitsPath = path.endsWith("/") ? url.pathname.startsWith(path) : url.pathname === path;
  return fitsPath && allowsOrigin(source, url);
}

/** The URL, if the text is one that an entry of a csp could allow. */
export function webUrl(text: string): URL | undefined {
  return /^(https?|wss?):\/\//.test(text) && URL.canParse(text) ? new URL(text) : undefined;
}

/** The well-formed entries under one key. */
export function declaredSources(csp: McpUiResourceCsp | undefined, key: CspKey): string[] {
  return Array.isArray(csp?.[key]) ? csp[key].filter(isCspSource) : [];
}

/** The policy that the Apps spec gives a widget, by directive. Malformed entries are left out. */
export function cspDirectives(csp: McpUiResourceCsp | undefined): Policy {
  const sources = (key: CspKey): string[] => declaredSources(csp, key);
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

export function cspHeader(directives: Policy): string {
  return Object.entries(directives)
    .map(([name, sources]) => `${name} ${sources.join(" ")}`)
    .join("; ");
}

const KEY_FOR_DIRECTIVE: Record<string, CspKey> = {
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
export function cspKeyFor(directive: string): CspKey | undefined {
  return KEY_FOR_DIRECTIVE[directive.split("-")[0] ?? ""];
}
