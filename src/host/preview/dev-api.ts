// Runs in the preview's page.
import { postJson } from "../browser/post-json.ts";
import { PREVIEW_API } from "./preview-state.ts";

/** In full, as the widget may have a `<base>`. */
export const API_URL: string = `${location.origin}${PREVIEW_API}`;

/** For dev's terminal. It is lost if dev is down. */
export function postToDev(route: "log" | "reports", body: object): void {
  postJson(`${API_URL}/${route}`, body).catch(() => {});
}

/** Undefined if dev is down. */
export function currentFingerprint(widget: string): Promise<string | undefined> {
  return fetch(`${API_URL}/fingerprint?${new URLSearchParams({ widget })}`)
    .then((response) => response.json())
    .catch(() => undefined);
}
