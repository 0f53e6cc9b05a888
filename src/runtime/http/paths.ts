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
