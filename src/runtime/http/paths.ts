// By their endings, as the app may be mounted under a prefix.
const MCP_PATH = /^(?!\/\.well-known\/).*\/mcp\/?$/;
const HEALTH_PATH = /\/healthz$/;
const METADATA_PATH = /\/\.well-known\/oauth-protected-resource(\/|$)/;

export type PathKind = "mcp" | "health" | "metadata" | "route";

/** Who answers at a path. The app's routes get what the runtime leaves. */
export function kindOfPath(pathname: string): PathKind {
  if (METADATA_PATH.test(pathname)) return "metadata";
  if (HEALTH_PATH.test(pathname)) return "health";
  return MCP_PATH.test(pathname) ? "mcp" : "route";
}

export function notFound(): Response {
  return new Response("Not found. The MCP endpoint is /mcp.", { status: 404 });
}

/** A pattern in `publicRoutes` or `tunnelRoutes` is a path, or a folder with `*` after it. */
export function matchesRoute(pattern: string, pathname: string): boolean {
  const path = new URL(`http://localhost${pattern}`).pathname;
  return path.endsWith("*") ? pathname.startsWith(path.slice(0, -1)) : pathname === path;
}

/** A router may resolve or decode `..` where we didn't, and reach a route that isn't public. */
const PARENT_SEGMENT = /([/\\]|%2f|%5c)(\.|%2e){2}($|[/\\;]|%2f|%5c)/i;

export function isPublicRoute(patterns: readonly string[], url: string): boolean {
  const { pathname } = new URL(url);
  return patterns.some((pattern) => matchesRoute(pattern, pathname)) && !PARENT_SEGMENT.test(url.replace(/\?.*/, ""));
}
