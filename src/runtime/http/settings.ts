import { SetupError } from "../setup-error.ts";

export type Env = Record<string, string | undefined>;

/** So many requests in each window of so many seconds. */
export interface Allowance {
  requests?: number;
  seconds?: number;
}

export interface RateLimit extends Allowance {
  /** Default: "user" with OAuth or a custom verifier, otherwise "address". */
  per?: "address" | "user";
  /** One larger allowance that all addresses in `ranges` share. Default: Anthropic's ranges, 600 in 6 seconds. */
  pool?: false | (Allowance & { ranges?: readonly string[] });
}

/** These hold over HTTP. */
export interface Limits {
  /** True allows each caller 30 requests in 15 seconds. Default: off. */
  rate?: boolean | RateLimit;
  /** Default: 4 MiB. */
  bodyBytes?: number;
  /** The largest body that a route takes. Default: `bodyBytes`. */
  routeBytes?: number;
  /** How long a tool, a resource, a prompt or a route may take. Default: 120. */
  callSeconds?: number;
  /** How long a client may take to send its request to the Node server. Default: 30. */
  receiveSeconds?: number;
}

export interface HttpSettings {
  /** The server's public names, such as "example.com" or "*.example.com". ALLOWED_HOSTS adds to them. */
  allowedHosts?: readonly string[];
  /** The web pages that may call the server, such as "https://example.com". ALLOWED_ORIGINS adds to them. */
  allowedOrigins?: readonly string[];
  /** How many proxies of yours add to X-Forwarded-For. PROXY_HOPS overrides it. Default: 0. */
  proxyHops?: number;
}

export function limitsOf(limits: Limits = {}): Required<Limits> {
  const { rate = false, bodyBytes = 4 * 1024 * 1024, callSeconds = 120, receiveSeconds = 30 } = limits;
  return { rate, bodyBytes, routeBytes: limits.routeBytes ?? bodyBytes, callSeconds, receiveSeconds };
}

export function httpSettingsOf(http: HttpSettings | undefined, env: Env): Required<HttpSettings> {
  const listIn = (name: string): string[] => env[name]?.split(/[\s,]+/).filter(Boolean) ?? [];
  const hops = env.PROXY_HOPS?.trim();
  if (hops && !/^\d+$/.test(hops))
    throw new SetupError(`PROXY_HOPS is "${hops}". Give the exact number of proxies before the server, such as 1.`);
  return {
    allowedHosts: [...(http?.allowedHosts ?? []), ...listIn("ALLOWED_HOSTS")],
    allowedOrigins: [...(http?.allowedOrigins ?? []), ...listIn("ALLOWED_ORIGINS")],
    proxyHops: hops ? Number(hops) : (http?.proxyHops ?? 0),
  };
}
