/** What a browser asks for before it sends a request from another origin. */
export function preflightHeaders(requestedHeaders: string | null | undefined): Record<string, string> {
  return {
    "access-control-allow-methods": "GET, POST, DELETE",
    // Tools can declare headers of their own, so no fixed list would do.
    "access-control-allow-headers": requestedHeaders ?? "",
    "access-control-max-age": "7200",
  };
}

/** Lets a page on this origin read a response. */
export function sharingHeaders(origin: string): [name: string, value: string][] {
  return [
    ["access-control-allow-origin", origin],
    ["access-control-expose-headers", "mcp-session-id, retry-after, www-authenticate"],
  ];
}
