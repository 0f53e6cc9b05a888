import { SetupError } from "../setup-error.ts";

export function isLoopback(hostname: string): boolean {
  return hostname === "localhost" || hostname === "127.0.0.1" || hostname === "[::1]";
}

/** People give a name, a name with a port, or a whole URL. */
function hostnameOf(entry: string): string {
  const url = entry.includes("://") ? entry : `http://${entry}`;
  if (!URL.canParse(url)) throw new SetupError(`The allowed host "${entry}" is not a name such as example.com.`);
  return decodeURIComponent(new URL(url).hostname);
}

/** Tests a name against loopback and a list, in which "*.example.com" is any subdomain and "*" is anything. */
export function hostMatcher(entries: readonly string[]): (hostname: string) => boolean {
  const names = entries.map(hostnameOf);
  const endings = names.filter((name) => name === "*" || name.startsWith("*.")).map((name) => name.slice(1));
  return (hostname) =>
    isLoopback(hostname) || names.includes(hostname) || endings.some((ending) => hostname.endsWith(ending));
}
