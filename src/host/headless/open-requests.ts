import { setTimeout as delay } from "node:timers/promises";
import type { Page, Request } from "playwright-core";

/** A request that is older is taken for a long poll. */
const LONGEST_WAIT_MS = 3000;
const POLL_MS = 20;

/** A widget's own fetches don't pass through its host. Returns a function that waits for those now open, and says if there were any. */
export function watchRequests(page: Page): () => Promise<boolean> {
  const deadlines = new Map<Request, number>();
  page.on("request", (request) => {
    if (["fetch", "xhr"].includes(request.resourceType()) && request.frame() !== page.mainFrame())
      deadlines.set(request, Date.now() + LONGEST_WAIT_MS);
  });
  page.on("response", (response) => deadlines.delete(response.request()));
  page.on("requestfailed", (request) => deadlines.delete(request));
  const isOpen = (request: Request): boolean => Date.now() < (deadlines.get(request) ?? 0);

  return async () => {
    const open = [...deadlines.keys()].filter(isOpen);
    while (open.some(isOpen)) await delay(POLL_MS);
    return open.length > 0;
  };
}
