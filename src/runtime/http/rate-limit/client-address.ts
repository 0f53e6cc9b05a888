import ipaddr from "ipaddr.js";

export type Address = ipaddr.IPv4 | ipaddr.IPv6;

/**
 * Each of our proxies appends the address that it saw to X-Forwarded-For. So the client is exactly `hops` from the
 * end, and all before it is the client's own claim. A shorter list didn't pass them all, and is not believed.
 */
export function clientAddress(
  forwardedFor: string | null,
  peer: string | undefined,
  hops: number,
): Address | undefined {
  const entry = (hops > 0 ? forwardedFor?.split(",").at(-hops) : undefined) ?? peer ?? "";
  // Some proxies add the port.
  const address = entry.trim().replace(/^\[(.*)\](?::\d+)?$|^([\d.]+):\d+$/, "$1$2");
  return ipaddr.isValid(address) ? ipaddr.process(address) : undefined;
}

/** One IPv6 subscriber has a whole /64. */
export function addressKey(address: Address | undefined): string {
  return address instanceof ipaddr.IPv6 ? address.parts.slice(0, 4).join(":") : String(address);
}
