import type { ConnectionInfo } from "../../http/request-guard.ts";
import type { Env } from "../../http/settings.ts";
import { isCloudflare } from "../is-cloudflare.ts";

/** The second argument of `fetch`, which each platform fills in its own way. On Cloudflare it holds the variables. */
export interface PlatformContext {
  /** For an app that mounts this one, and knows the client's address. */
  remoteAddress?: string;
  /** Deno. */
  remoteAddr?: { hostname?: string };
  /** Bun. */
  requestIP?(request: Request): { address: string } | null;
  timeout?(request: Request, seconds: number): void;
  /** Express and Hono on Node, through @hono/node-server. */
  incoming?: { socket?: { remoteAddress?: string }; body?: unknown; readableEnded?: boolean };
}

export function envOf(context: PlatformContext): Env {
  const bindings = Object.entries(context).filter(([, value]) => typeof value === "string");
  return { ...globalThis.process?.env, ...Object.fromEntries(bindings) };
}

/** Bun drops a request that is quiet for 10 s, as a slow tool's is. It can wait up to 255 s, or forever. */
export function allowTime(request: Request, context: PlatformContext, callSeconds: number): void {
  const seconds = Math.ceil(callSeconds) + 10;
  if (context.requestIP) context.timeout?.(request, seconds > 255 ? 0 : seconds);
}

export function connectionInfo(request: Request, context: PlatformContext): ConnectionInfo {
  const { remoteAddress, remoteAddr, incoming } = context;
  return {
    remoteAddress:
      remoteAddress ??
      remoteAddr?.hostname ??
      context.requestIP?.(request)?.address ??
      incoming?.socket?.remoteAddress ??
      // Anywhere else, a client could have written this header.
      ((isCloudflare() && request.headers.get("cf-connecting-ip")) || undefined),
    parsedBody: incoming?.readableEnded ? incoming.body : undefined,
  };
}
