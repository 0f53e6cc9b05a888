// Why a load failed, from an HTTP status or from Chromium's codes and wording.

/** Gives the URL and the reason. */
export const CORS_REFUSAL = /^Access to .+? at '(.+?)' .*has been (blocked by CORS policy: .+?)(?:\. |\.?$)/;
/** The page gave up, the CSP refused, or the reason comes in a message of its own. */
export const NOT_A_FAILURE = /ERR_(ABORTED|FAILED|BLOCKED_BY_CLIENT)|csp/i;
export const NETWORK_FAILURE = /ERR_(NAME_|INTERNET_|CONNECTION_|ADDRESS_|NETWORK_|PROXY_|TUNNEL_|TIMED_OUT|CERT_)/;

const CHECK_URL = "Correct the URL, or inline the file.";

const EXPLANATIONS: [reason: RegExp, why: string, fix: string][] = [
  [/^HTTP 40[13]/, "the server answered", "A widget sends no cookies or token. Sign the URL, or use a tool to get it."],
  [/^HTTP/, "the server answered", CHECK_URL],
  [/ORB/, "the server answered with an error or a page in its place,", CHECK_URL],
  [/CORS/, "it was", "Have its server send Access-Control-Allow-Origin: *, or get it through a tool."],
  [/BLOCKED_BY_RESPONSE/, "its server keeps it from other sites,", "Send Cross-Origin-Resource-Policy: cross-origin."],
  [NETWORK_FAILURE, "its server can't be reached from here,", "Check the host's name, and that it is up."],
];

export function explainLoadFailure(reason: string | undefined): { why: string; fix: string } {
  if (reason === undefined) {
    const fix = "Open the URL to see what it serves. mcp-app check and try name an HTTP or network error.";
    return { why: "it is missing, or not that kind of file.", fix };
  }
  const [, why = "the browser says", fix = CHECK_URL] = EXPLANATIONS.find(([pattern]) => pattern.test(reason)) ?? [];
  return { why: `${why} ${reason}.`, fix };
}
