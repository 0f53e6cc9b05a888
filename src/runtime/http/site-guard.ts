import { isLoopback } from "../../protocol/loopback.ts";
import { HttpError } from "./http-error.ts";

/** People give a name, a name with a port, or a whole URL. */
export function parseHost(value: string): URL | undefined {
  const url = value.includes("://") ? value : `http://${value}`;
  return URL.canParse(url) ? new URL(url) : undefined;
}

/** Which hosts and origins a server allows besides loopback and its own, and how to allow more. */
export interface SitePolicy {
  allowsHost(host: URL): boolean;
  /** `page` is undefined for an origin without a name, which a file or a sandboxed frame sends. */
  allowsPage(page: URL | undefined, host: URL): boolean;
  hostFix(hostname: string): string;
  pageFix(page: URL): string;
  pageSetting: string;
}

/** Refuses a foreign Host, as DNS rebinding sends, and a foreign Origin, as another site's page sends. */
export function siteRefusal(policy: SitePolicy, hostHeader: string, origin: string | undefined): HttpError | undefined {
  const host = parseHost(hostHeader);
  if (!host || !(isLoopback(host.hostname) || policy.allowsHost(host))) {
    const fix = policy.hostFix(host?.hostname ?? "NAME");
    return new HttpError(403, `The Host "${hostHeader}" is not allowed. If it is yours, ${fix}.`);
  }
  if (origin === undefined) return undefined;
  const parsed = URL.canParse(origin) ? new URL(origin) : undefined;
  const page = parsed?.host ? parsed : undefined;
  if (page?.host === host.host || policy.allowsPage(page, host)) return undefined;
  if (page)
    return new HttpError(403, `The Origin "${origin}" is not allowed. If it is yours, ${policy.pageFix(page)}.`);
  const fix = "Serve the page over HTTP, not from a file or a sandboxed frame.";
  return new HttpError(403, `The Origin "${origin}" has no name for ${policy.pageSetting} to admit. ${fix}`);
}
