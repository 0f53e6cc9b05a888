import type { HostLink, Message } from "../../widget/host-link.ts";

/** Tells the host how high the shell is: the widget, or an error that covers it, and the panel below. */
export class FrameSize {
  readonly #link: HostLink;
  /** As the widget last reported it. */
  #widget: Message["params"];
  #minimum = 0;
  #panel = 0;

  constructor(link: HostLink) {
    this.#link = link;
  }

  setWidget(size: Message["params"]): void {
    this.#widget = size;
    this.#send();
  }

  setMinimum(height: number): void {
    if (height === this.#minimum) return;
    this.#minimum = height;
    this.#resize();
  }

  setPanel(height: number): void {
    if (height === this.#panel) return;
    this.#panel = height;
    document.body.style.setProperty("--panel-height", `${height}px`);
    this.#resize();
  }

  /** A host may ignore a size that comes before the handshake. */
  repeat(): void {
    if (this.#widget) this.#send();
  }

  #resize(): void {
    this.#widget ??= { width: innerWidth, height: innerHeight };
    this.#send();
  }

  #send(): void {
    const params = { ...this.#widget };
    if (typeof params.height === "number") {
      params.height = Math.max(params.height, this.#minimum) + this.#panel;
      // For hosts that measure the document rather than listen for its size.
      document.body.style.height = `${params.height}px`;
    }
    this.#link.send({ method: "ui/notifications/size-changed", params });
  }
}
