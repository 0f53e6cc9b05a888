import { CONTROL, type FromAgent, type ToAgent } from "../frame-messages.ts";
import type { Library } from "../protocol.ts";
import type { Message } from "./rpc.ts";

type Said<Type> = Extract<FromAgent, { type: Type }>;

/** A nested frame: first a spare with its libraries evaluated, then one version of the widget. */
export class Frame {
  readonly started: Promise<unknown>;
  /** The hashes of its libraries. */
  readonly key: string;
  onMessage: (message: Message) => void = () => {};
  onControl: (message: FromAgent) => void = () => {};
  readonly #element = document.createElement("iframe");
  readonly #waiting = new Map<string, (message: never) => void>();
  readonly #listening = new AbortController();

  constructor(agent: string, libraries: Required<Library>[]) {
    this.key = Frame.keyOf(libraries);
    addEventListener("message", (event) => this.#receive(event), { signal: this.#listening.signal });
    this.started = this.next("started").then(() =>
      this.control({ type: "evaluate", scripts: libraries.map(({ code }) => code) }),
    );
    // A frame can hold no more than its parent, so this only passes on what the host granted.
    this.#element.allow = "camera *; microphone *; geolocation *; clipboard-write *; fullscreen *";
    this.#element.title = "Widget";
    this.#element.srcdoc = `<!doctype html><script>${agent}</script>`;
    this.hide();
    document.body.append(this.#element);
  }

  static keyOf(libraries: Library[]): string {
    return libraries.map(({ hash }) => hash).join();
  }

  next<Type extends FromAgent["type"]>(type: Type): Promise<Said<Type>> {
    return new Promise((resolve) => this.#waiting.set(type, resolve));
  }

  control(message: ToAgent): void {
    this.#element.contentWindow?.postMessage({ [CONTROL]: message }, "*");
  }

  ask<Type extends FromAgent["type"]>(message: ToAgent, answer: Type): Promise<Said<Type>> {
    this.control(message);
    return this.next(answer);
  }

  send(message: Message): void {
    this.#element.contentWindow?.postMessage(message, "*");
  }

  show(): void {
    this.#element.inert = false;
    this.#element.toggleAttribute("data-mcp-app-widget", true);
  }

  /** A hidden frame keeps its size and its animation frames, so that it can draw before it is shown. */
  hide(): void {
    this.#element.inert = true;
    this.#element.toggleAttribute("data-mcp-app-widget", false);
  }

  /** Ends the frame's timers and listeners with it. */
  remove(): void {
    this.#listening.abort();
    this.#element.remove();
  }

  #receive({ source, data }: MessageEvent): void {
    if (source !== this.#element.contentWindow) return;
    const control: FromAgent | undefined = data?.[CONTROL];
    if (!control) {
      this.onMessage(data);
      return;
    }
    this.#waiting.get(control.type)?.(control as never);
    this.#waiting.delete(control.type);
    this.onControl(control);
  }
}
