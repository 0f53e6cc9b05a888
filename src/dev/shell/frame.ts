import type { Library } from "../../protocol/live-protocol.ts";
import { AGENT_MARK, type FromAgent, PORT_OFFER, type ToAgent } from "./frame-messages.ts";
import { hostStyles, onHostStylesChange, stageElement } from "./page.ts";

type AgentMessage<Type> = Extract<FromAgent, { type: Type }>;

/** A nested frame: first a spare with its libraries evaluated, then one version of the widget. */
export class Frame {
  readonly started: Promise<unknown>;
  /** The hashes of its libraries. */
  readonly key: string;
  onControl: (message: FromAgent) => void = () => {};
  /** Whether the agent has run in it. It may not have answered yet. */
  isWritten = false;
  readonly #element = document.createElement("iframe");
  readonly #channel = new MessageChannel();
  readonly #waiting = new Map<string, ((message: never) => void)[]>();
  readonly #removal = new AbortController();

  constructor(agent: string, libraries: Required<Library>[]) {
    this.key = Frame.keyOf(libraries);
    this.#channel.port1.onmessage = ({ data }) => this.#receive(data);
    this.started = this.next("started");
    this.control({ type: "evaluate", scripts: libraries.map(({ code }) => code) });
    const shareStyles = (): void => this.control({ type: "host-styles", styles: hostStyles() });
    shareStyles();
    onHostStylesChange(shareStyles, this.#removal.signal);
    // A frame can hold no more than its parent, so this only passes on what the host granted.
    this.#element.allow = "camera *; microphone *; geolocation *; clipboard-write *; fullscreen *";
    this.#element.title = "Widget";
    this.hide();
    this.#load(`<!doctype html><script>${agent}</script>`);
  }

  static keyOf(libraries: Library[]): string {
    return libraries.map(({ hash }) => hash).join();
  }

  next<Type extends FromAgent["type"]>(type: Type): Promise<AgentMessage<Type>> {
    return new Promise((resolve) => this.#waiting.set(type, [...(this.#waiting.get(type) ?? []), resolve]));
  }

  control(message: ToAgent): void {
    this.#channel.port1.postMessage(message);
  }

  ask<Type extends FromAgent["type"]>(message: ToAgent, answer: Type): Promise<AgentMessage<Type>> {
    this.control(message);
    return this.next(answer);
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
    this.#removal.abort();
    this.#channel.port1.close();
    this.#element.remove();
  }

  #load(html: string): void {
    const element = this.#element;
    const offerPort = (): void => element.contentWindow?.postMessage(PORT_OFFER, "*", [this.#channel.port2]);
    // Without allow-same-origin the shell cannot write into its own frame.
    if (origin === "null") {
      element.srcdoc = html;
      element.addEventListener("load", offerPort, { once: true });
      stageElement.append(element);
      return;
    }
    stageElement.append(element);
    const page = element.contentDocument;
    if (!page) return;
    // A document that the shell opens takes the shell's address, which routers need. With srcdoc it has none.
    page.open();
    page.write(html);
    page.close();
    this.isWritten = page.documentElement.hasAttribute(AGENT_MARK);
    offerPort();
  }

  #receive(message: FromAgent): void {
    if (message.type === "wheel")
      this.#element.dispatchEvent(new WheelEvent("wheel", { ...message.init, bubbles: true }));
    for (const resolve of this.#waiting.get(message.type) ?? []) resolve(message as never);
    this.#waiting.delete(message.type);
    this.onControl(message);
  }
}
