import type { IncomingMessage, ServerResponse } from "node:http";
import { isLoopback } from "../../protocol/loopback.ts";
import { parseHost, type SitePolicy, siteRefusal } from "../../runtime/http/site-guard.ts";

export interface GuardOptions {
  /** Further names of the server itself. Unlike an allowed host, one admits no page on another port. */
  ownNames?: string[];
  /** Checks only Host. */
  admitsAnyOrigin?: boolean;
  onRefusal?(message: string): void;
}

/** Another port on this machine is foreign too: widgets run on one. */
function localPolicy(allowed: URL[], ownNames: string[], ownPort: string): SitePolicy {
  const isListed = (url: URL): boolean =>
    allowed.some((entry) => entry.hostname === url.hostname && (!entry.port || entry.port === url.port));
  const isOwnPage = (page: URL): boolean => isLoopback(page.hostname) && page.port === ownPort;
  return {
    allowsHost: (host) => ownNames.includes(host.hostname) || isListed(host),
    allowsPage: (page) => page !== undefined && (isOwnPage(page) || isListed(page)),
    hostFix: (hostname) => `start with --allow-host ${hostname}`,
    pageFix: (page) => `start with --allow-host ${page.host}`,
    pageSetting: "--allow-host",
  };
}

/** Guards a local server. The returned function answers 403 and returns false for a foreign Host or Origin. */
export function createLocalGuard(
  allowHosts: string[] = [],
  { ownNames = [], admitsAnyOrigin, onRefusal }: GuardOptions = {},
): (req: IncomingMessage, res: ServerResponse) => boolean {
  const allowed = allowHosts.flatMap((entry) => parseHost(entry) ?? []);
  const names = ownNames.flatMap((name) => parseHost(name)?.hostname ?? []);
  return ({ headers, socket }, res) => {
    const policy = localPolicy(allowed, names, String(socket.localPort));
    const refusal = siteRefusal(policy, headers.host ?? "", admitsAnyOrigin ? undefined : headers.origin);
    if (!refusal) return true;
    onRefusal?.(refusal.message);
    res.writeHead(refusal.status, { "content-type": "application/json", "x-content-type-options": "nosniff" });
    res.end(JSON.stringify(refusal.body));
    return false;
  };
}

/**
 * False if a request shows that it came from another machine, a proxy or another origin's page.
 * True proves nothing: a proxy on this machine can pass on a request that looks just the same.
 */
export function looksLocal({ headers, socket }: IncomingMessage): boolean {
  const { host = "", origin } = headers;
  const ownAddress = socket.localAddress?.replace(/^::ffff:/, "");
  const isOwn = (name = ""): boolean => isLoopback(name) || name.replace(/^::ffff:|[[\]]/g, "") === ownAddress;
  const isProxied = Object.keys(headers).some((name) => /^(x-)?forwarded/.test(name));
  const isOwnPage = origin === undefined || origin === `http://${host}`;
  return isOwn(socket.remoteAddress) && isOwn(parseHost(host)?.hostname) && isOwnPage && !isProxied;
}
