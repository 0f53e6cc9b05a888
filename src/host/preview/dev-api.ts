// Runs in the preview's page.
import { PREVIEW_API } from "./preview-state.ts";

/** In full, as the widget may have a `<base>`. */
export const API_URL: string = `${location.origin}${PREVIEW_API}`;

/** For dev's terminal. It is lost if dev is down. */
export function tellDev(route: "log" | "reports", body: object): void {
  const init = { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
  fetch(`${API_URL}/${route}`, init).catch(() => {});
}

/** Undefined if dev is down. */
export function currentFingerprint(widget: string): Promise<string | undefined> {
  return fetch(`${API_URL}/fingerprint?${new URLSearchParams({ widget })}`)
    .then((response) => response.json())
    .catch(() => undefined);
}
