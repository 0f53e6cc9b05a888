import type { IncomingMessage } from "node:http";
import ipaddr from "ipaddr.js";
import { toWebResponse } from "../http/web-response.ts";
import { isCloudflare } from "../targets/is-cloudflare.ts";
import { isPublicAddress } from "./public-address.ts";

export interface GetOptions {
  accept: string;
  allowPrivate: boolean;
  /** Aborting it also frees the connection. */
  signal: AbortSignal;
}

function assertPublic(addresses: string[]): void {
  if (!addresses.every(isPublicAddress)) throw new Error("its address is private (see allowPrivate)");
}

/** A Worker cannot choose the address that it connects to, but neither can it reach a private network by name. */
async function getOnCloudflare(url: URL, hostname: string, options: GetOptions): Promise<Response> {
  const { accept, allowPrivate, signal } = options;
  if (!allowPrivate && (ipaddr.isValid(hostname) || /(^|\.)localhost\.?$/.test(hostname))) assertPublic([hostname]);
  return fetch(url, { headers: { accept }, redirect: "manual", signal });
}

/** One GET, without redirects, to the same address that was checked: a second lookup could give another. */
export async function guardedGet(url: URL, options: GetOptions): Promise<Response> {
  const hostname = url.hostname.replace(/^\[|\]$/g, "");
  if (isCloudflare()) return getOnCloudflare(url, hostname, options);
  const { accept, allowPrivate, signal } = options;
  // Not imports, which would keep every app from loading where these modules don't exist.
  const { lookup } = process.getBuiltinModule("node:dns/promises");
  const { get } = process.getBuiltinModule(
    url.protocol === "https:" ? "node:https" : "node:http",
  ) as typeof import("node:https");
  const found = await lookup(hostname, { all: true });
  if (!allowPrivate) assertPublic(found.map(({ address }) => address));
  signal.throwIfAborted();
  const request = {
    host: (found.find(({ family }) => family === 4) ?? found[0])?.address,
    servername: ipaddr.isValid(hostname) ? undefined : hostname,
    port: url.port || undefined,
    path: url.pathname + url.search,
    headers: { host: url.host, accept, "user-agent": "create-mcp-app" },
    signal,
  };
  const incoming = await new Promise<IncomingMessage>((resolve, reject) => get(request, resolve).on("error", reject));
  incoming.on("error", () => {});
  return toWebResponse(incoming);
}
