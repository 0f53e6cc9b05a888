import type { IncomingMessage, ServerResponse } from "node:http";

export const LOOPBACK_NAMES = ["localhost", "127.0.0.1", "[::1]"];

function parseHost(value: string): URL | undefined {
  const url = value.includes("://") ? value : `http://${value}`;
  return URL.canParse(url) ? new URL(url) : undefined;
}

function isListed(url: URL, allowed: URL[]): boolean {
  return allowed.some((entry) => entry.hostname === url.hostname && (!entry.port || entry.port === url.port));
}

export interface GuardOptions {
  /** Further names of the server itself. Unlike an allowed host, one admits no page on another port. */
  ownNames?: string[];
  onRefusal?(message: string): void;
}

/**
 * Guards a local server against DNS rebinding and against other sites in the browser. The returned function answers
 * 403 and gives false for a foreign Host or Origin. Another port on this machine is foreign too: widgets run on one.
 */
export function createLocalGuard(
  allowHosts: string[] = [],
  { ownNames = [], onRefusal }: GuardOptions = {},
): (req: IncomingMessage, res: ServerResponse) => boolean {
  const allowed = allowHosts.flatMap((entry) => parseHost(entry) ?? []);
  const names = [...LOOPBACK_NAMES, ...ownNames.flatMap((name) => parseHost(name)?.hostname ?? [])];

  function refusal({ headers, socket }: IncomingMessage): string | undefined {
    const host = parseHost(headers.host ?? "");
    if (!host || !(names.includes(host.hostname) || isListed(host, allowed))) {
      return `The Host "${headers.host}" is not allowed. If it is yours, start with --allow-host ${host?.hostname ?? "NAME"}.`;
    }
    if (headers.origin === undefined) return undefined;
    const origin = headers.origin.includes("://") ? parseHost(headers.origin) : undefined;
    if (!origin?.host) {
      return `The Origin "${headers.origin}" has no name for --allow-host to admit. Serve the page over HTTP, not from a file or a sandboxed frame.`;
    }
    const isOwn = LOOPBACK_NAMES.includes(origin.hostname) && origin.port === String(socket.localPort);
    if (isOwn || origin.host === host.host || isListed(origin, allowed)) return undefined;
    return `The Origin "${headers.origin}" is not allowed. If it is yours, start with --allow-host ${origin.host}.`;
  }

  return (req, res) => {
    const message = refusal(req);
    if (message === undefined) return true;
    onRefusal?.(message);
    res.writeHead(403, { "content-type": "application/json", "x-content-type-options": "nosniff" });
    res.end(JSON.stringify({ jsonrpc: "2.0", id: null, error: { code: -32000, message } }));
    return false;
  };
}
