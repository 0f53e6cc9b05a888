// Each takes a URL's hostname, a socket's address or the value of --host, so IPv6 may come with brackets or without.
const LOOPBACK = /^((.+\.)?localhost|(::ffff:)?127(\.\d{1,3}){3}|::ffff:7f[\da-f]{2}:[\da-f]{1,4}|::1)$/i;

const withoutBrackets = (host: string): string => host.replace(/^\[(.*)\]$/, "$1");

export function isLoopback(host: string): boolean {
  return LOOPBACK.test(withoutBrackets(host));
}

/** Whether a server that listens here does so on all of the machine's addresses. */
export function isWildcard(host: string): boolean {
  return ["0.0.0.0", "::"].includes(withoutBrackets(host));
}

/** Whether a connection to this host stays on the machine that makes it, as one to a wildcard address does too. */
export function isOwnMachine(host: string): boolean {
  return isLoopback(host) || isWildcard(host);
}
