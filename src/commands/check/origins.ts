import { isIP } from "node:net";

export function isLoopback(hostname: string): boolean {
  if (isIP(hostname) === 4) return hostname.startsWith("127.") || hostname === "0.0.0.0";
  return /(^|\.)localhost$|^\[::1?\]$/i.test(hostname);
}

/** The schemes that a CSP source of each scheme admits. */
const ADMITTED: Record<string, string[]> = {
  http: ["http", "https"],
  https: ["https"],
  ws: ["ws", "wss", "http", "https"],
  wss: ["wss", "https"],
};

const SOURCE = /^(?<scheme>\w+):\/\/(?<host>\[.*\]|[^:/]+)(?::(?<port>\d+|\*))?(?<path>\/.*)?$/;

export function partsOf(source: string): { scheme: string; host: string; port?: string; path: string } {
  const { scheme = "", host = "", port, path = "/" } = SOURCE.exec(source)?.groups ?? {};
  return { scheme: scheme.toLowerCase(), host: host.toLowerCase(), port, path };
}

/** Whether a source in a CSP lets the browser load a URL. */
export function admits(source: string, url: URL): boolean {
  const { scheme, host, port, path } = partsOf(source);
  const usualPort = url.protocol.endsWith("s:") ? "443" : "80";
  return (
    Boolean(ADMITTED[scheme]?.includes(url.protocol.slice(0, -1))) &&
    (host.startsWith("*.") ? url.hostname.endsWith(host.slice(1)) : url.hostname === host) &&
    (port === "*" || (port ?? usualPort) === (url.port || usualPort)) &&
    (path.endsWith("/") ? url.pathname.startsWith(path) : url.pathname === path)
  );
}
