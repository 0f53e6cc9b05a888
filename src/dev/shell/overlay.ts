import { stageElement } from "./page.ts";

const OVERLAY_HEIGHT = 240;

export interface Notice {
  title: string;
  text: string;
}

function element<Tag extends keyof HTMLElementTagNameMap>(tag: Tag, textContent = ""): HTMLElementTagNameMap[Tag] {
  return Object.assign(document.createElement(tag), { textContent });
}

/** The panel that shows an error over the widget. */
export class Overlay {
  readonly #requestHeight: (height: number) => void;
  #panel: HTMLElement | undefined;
  #hasGrown = false;

  constructor(requestHeight: (height: number) => void) {
    this.#requestHeight = requestHeight;
  }

  set(notice: Notice | undefined): void {
    this.#panel?.remove();
    this.#panel = undefined;
    if (notice) this.#show(notice);
    else if (this.#hasGrown) {
      this.#hasGrown = false;
      const widgetHeight = Number.parseFloat(document.body.style.height);
      if (widgetHeight) this.#requestHeight(widgetHeight);
    }
  }

  /** Leaves a button, so that a stale widget never passes for the current one. */
  #shrink(notice: Notice): void {
    this.set(undefined);
    this.#panel = element("button", notice.title);
    this.#panel.onclick = () => this.set(notice);
    stageElement.append(this.#panel);
  }

  #show({ title, text }: Notice): void {
    const dismiss = element("button", "Dismiss");
    dismiss.onclick = () => this.#shrink({ title, text });
    this.#panel = element("section");
    this.#panel.role = "alert";
    const body = element("pre", text);
    // A code frame scrolls, as wrapping would part its caret from its line.
    if (text.includes("│")) body.style.whiteSpace = "pre";
    this.#panel.append(dismiss, element("h1", title), body);
    stageElement.append(this.#panel);
    if (innerHeight >= OVERLAY_HEIGHT) return;
    this.#hasGrown = true;
    this.#requestHeight(OVERLAY_HEIGHT);
  }
}

export function showRefreshControl(refresh: () => Promise<unknown>): void {
  if (document.getElementById("refresh")) return;
  const button = element("button", "Refresh");
  button.id = "refresh";
  button.title = "The host refused live reload. Click to load the latest version of this widget.";
  button.onclick = async () => {
    button.disabled = true;
    await refresh();
    button.disabled = false;
  };
  stageElement.append(button);
}
