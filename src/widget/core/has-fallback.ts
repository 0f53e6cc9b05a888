/** In a request's `_meta`: the widget copes with a refusal, so our own host reports no problem for it. */
export const HAS_FALLBACK = "create-mcp-app/hasFallback";
