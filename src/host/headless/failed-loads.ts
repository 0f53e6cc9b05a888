import type { Page, Request } from "playwright-core";
import { CORS_REFUSAL, NOT_A_FAILURE } from "../../diagnostics/load-failures.ts";
import { LOAD_FAILED_EVENT, type LoadFailure } from "../browser/sandbox/sandbox-messages.ts";

/** A correct widget meets failed fetches too, so those count only if CORS refused them. */
const isAsset = (request: Request): boolean =>
  ["image", "media", "font", "script", "stylesheet"].includes(request.resourceType());

/** A browser doesn't tell a page why a load from another origin failed, so this tells the probe. */
export function explainFailedLoads(page: Page): void {
  function tell(failure: LoadFailure): void {
    for (const frame of page.frames()) {
      frame
        .evaluate(([type, detail]) => dispatchEvent(new CustomEvent(type, { detail })), [
          LOAD_FAILED_EVENT,
          failure,
        ] as const)
        // The frame may have gone.
        .catch(() => {});
    }
  }
  /** The page knows a load by its first URL. */
  const urlOf = (request: Request): string => {
    const earlier = request.redirectedFrom();
    return earlier ? urlOf(earlier) : request.url();
  };
  page.on("response", (response) => {
    if (response.status() >= 400 && isAsset(response.request()))
      tell({ url: urlOf(response.request()), reason: `HTTP ${response.status()}` });
  });
  page.on("requestfailed", (request) => {
    const reason = request.failure()?.errorText ?? "";
    if (isAsset(request) && !NOT_A_FAILURE.test(reason)) tell({ url: urlOf(request), reason });
  });
  page.on("console", (message) => {
    const [, url, reason] = CORS_REFUSAL.exec(message.text()) ?? [];
    if (url && reason) tell({ url, reason });
  });
}
