// Runs in the preview's page.
import { PREVIEW_API, type PreviewState } from "./preview-state.ts";

const RETRY_MS = 1000;

async function askDev(path: string, query: Record<string, string>): Promise<string> {
  const response = await fetch(`${location.origin}${PREVIEW_API}/${path}?${new URLSearchParams(query)}`);
  return response.json();
}

/** Reloads the page when a save has changed its widget or the server's code, and at no other save. */
export async function reloadOnSave({ widget, revision: firstRevision, fingerprint }: PreviewState): Promise<void> {
  let seen = firstRevision;
  while (true) {
    // A hidden tab gives its connection back: a browser has only six for all tabs.
    if (document.hidden)
      await new Promise((resolve) => document.addEventListener("visibilitychange", resolve, { once: true }));
    try {
      const revision = await askDev("revision", { after: seen });
      if (revision !== seen && (await askDev("fingerprint", { widget })) !== fingerprint) return location.reload();
      seen = revision;
    } catch {
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}
