/** Names a server without the parts of its address that can hold a token. */
export function shownUrl(url: URL): string {
  return `${url.origin}${url.pathname}`;
}
