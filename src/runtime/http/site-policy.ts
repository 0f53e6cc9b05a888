import { isLoopback } from "../../protocol/loopback.ts";
import { SetupError } from "../setup-error.ts";
import { parseHost, type SitePolicy } from "./site-guard.ts";

/** Not `url.origin`, which is "null" for a browser extension. */
const originOf = (url: URL): string => `${url.protocol}//${url.host}`;

function allowedOrigin(entry: string): string {
  if (entry === "*") return entry;
  const url = URL.canParse(entry) ? new URL(entry) : undefined;
  if (url?.host && !url.host.includes("*")) return originOf(url);
  throw new SetupError(`The allowed origin "${entry}" is not an origin such as https://example.com.`);
}

function allowedName(entry: string): string {
  const url = parseHost(entry);
  if (url) return decodeURIComponent(url.hostname);
  throw new SetupError(`The allowed host "${entry}" is not a name such as example.com.`);
}

export interface DeployedPolicy extends SitePolicy {
  /** Whether a page on this origin may read responses too. */
  sharesWith(origin: string): boolean;
}

/** A built server's policy. Among hosts, "*.example.com" is any subdomain. In both lists, "*" is anything. */
export function deployedPolicy(allowedHosts: readonly string[], allowedOrigins: readonly string[]): DeployedPolicy {
  const names = allowedHosts.map(allowedName);
  const endings = names.filter((name) => name === "*" || name.startsWith("*.")).map((name) => name.slice(1));
  const origins = new Set(allowedOrigins.map(allowedOrigin));
  const sharesWith = (origin: string): boolean => origins.has(origin) || origins.has("*");
  return {
    sharesWith,
    allowsHost: ({ hostname }) => names.includes(hostname) || endings.some((ending) => hostname.endsWith(ending)),
    allowsPage(page, host) {
      if (!page) return origins.has("*");
      return sharesWith(originOf(page)) || (isLoopback(page.hostname) && isLoopback(host.hostname));
    },
    hostFix: () => "add it to ALLOWED_HOSTS",
    pageFix: () => "add it to ALLOWED_ORIGINS",
    pageSetting: "ALLOWED_ORIGINS",
  };
}
