import { SetupError } from "../setup-error.ts";
import { preflightHeaders, sharingHeaders } from "./cors.ts";
import { hostMatcher, isLoopback } from "./host-names.ts";
import { Refusal } from "./refusal.ts";

export interface SiteGuard {
  /** Throws for a foreign Host, as DNS rebinding sends, or a foreign Origin, as another site's page sends. */
  check(request: Request, url: URL): void;
  /** Lets a page on an allowed origin read the response. */
  share(request: Request, response: Response): Response;
}

function originOf(entry: string): string {
  if (entry === "*") return entry;
  const url = URL.canParse(entry) ? new URL(entry) : undefined;
  // Not `url.origin`, which is "null" for a browser extension.
  if (url?.host && !url.host.includes("*")) return `${url.protocol}//${url.host}`;
  throw new SetupError(`The allowed origin "${entry}" is not an origin such as https://example.com.`);
}

export function preflight({ headers }: Request): Response {
  return new Response(null, { status: 204, headers: preflightHeaders(headers.get("access-control-request-headers")) });
}

export function createSiteGuard(allowedHosts: readonly string[], allowedOrigins: readonly string[]): SiteGuard {
  const isOurs = hostMatcher(allowedHosts);
  const origins = new Set(allowedOrigins.map(originOf));
  const isListed = (origin: string): boolean => origins.has(origin) || origins.has("*");

  function check({ headers }: Request, { host, hostname }: URL): void {
    if (!isOurs(hostname))
      throw new Refusal(403, `The Host "${hostname}" is not allowed. If it is yours, add it to ALLOWED_HOSTS.`);
    const origin = headers.get("origin");
    if (origin === null || isListed(origin)) return;
    const page = URL.canParse(origin) ? new URL(origin) : undefined;
    if (page && (page.host === host || (isLoopback(page.hostname) && isLoopback(hostname)))) return;
    throw new Refusal(403, `The Origin "${origin}" is not allowed. If it is yours, add it to ALLOWED_ORIGINS.`);
  }

  function share({ headers }: Request, response: Response): Response {
    const origin = origins.size > 0 && headers.get("origin");
    if (!origin || !isListed(origin)) return response;
    for (const [name, value] of sharingHeaders(origin)) response.headers.set(name, value);
    response.headers.append("vary", "origin");
    return response;
  }

  return { check, share };
}
