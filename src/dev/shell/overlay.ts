import { element } from "../../host/reload/panel.ts";
import { LIVE_TOOL } from "../../protocol/live-protocol.ts";
import type { FrameSize } from "./frame-size.ts";
import { stageElement } from "./page.ts";

const OVERLAY_HEIGHT = 240;

export interface Notice {
  title: string;
  text: string;
}

/** Shows an error over the widget. */
export class Overlay {
  readonly #size: FrameSize;
  #shown: HTMLElement | undefined;

  constructor(size: FrameSize) {
    this.#size = size;
  }

  set(notice: Notice | undefined): void {
    this.#replace(notice && this.#render(notice));
    this.#size.setMinimum(notice ? OVERLAY_HEIGHT : 0);
  }

  #replace(next: HTMLElement | undefined): void {
    this.#shown?.remove();
    this.#shown = next;
    if (next) stageElement.append(next);
  }

  /** Leaves a button, so that a stale widget never passes for the current one. */
  #minimize(notice: Notice): void {
    this.set(undefined);
    this.#replace(element("button", { onclick: () => this.set(notice) }, notice.title));
  }

  #render(notice: Notice): HTMLElement {
    const dismiss = element("button", { onclick: () => this.#minimize(notice) }, "Dismiss");
    const body = element("pre", {}, notice.text);
    // A code frame scrolls, as wrapping would part its caret from its line.
    if (notice.text.includes("│")) body.style.whiteSpace = "pre";
    return element("section", { role: "alert" }, dismiss, element("h1", {}, notice.title), body);
  }
}

export function showRefreshControl(refresh: () => Promise<unknown>): void {
  if (document.getElementById("refresh")) return;
  const title = `The host refused live reload. If it has a list of allowed tools, add ${LIVE_TOOL}. Click to try again.`;
  const button = element("button", { id: "refresh", title }, "Refresh");
  button.onclick = async () => {
    button.disabled = true;
    await refresh();
    button.disabled = false;
  };
  stageElement.append(button);
}
