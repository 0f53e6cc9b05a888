import { UserError } from "../../../support/user-error.ts";

/** How Playwright says that a page has died or hung. */
const PAGE_LOST = /crashed|context was destroyed|detached|Timeout/;

export function isPageLost(error: unknown): boolean {
  return error instanceof UserError || PAGE_LOST.test(String(error));
}

/** A page that has stopped answering would hold an evaluation for ever. */
export function within<Value>(timeout: number, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new UserError("The page stopped answering.")), timeout);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}
