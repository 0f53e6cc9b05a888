import type { WidgetSource } from "../../../runtime/widget-source.ts";
import type { WidgetUpdate } from "./messages.ts";
import { send } from "./send.ts";

/** The widgets as the worker sees them: each is fetched from dev when first read, and pushed when it changes. */
export class DevWidgets implements WidgetSource {
  readonly libraries: string[] = [];
  /** The widgets that `widgetHtml` has given out. */
  readonly peeked = new Set<string>();
  /** With the shell to show a compile error, a broken widget can still be read. */
  toleratesErrors = false;
  #names = new Set<string>();
  readonly #known = new Map<string, WidgetUpdate>();
  readonly #waiting = new Map<string, (() => void)[]>();

  names(): string[] {
    return [...this.#names];
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  peek(name: string): string {
    this.peeked.add(name);
    const { parts = [], error } = this.#known.get(name) ?? {};
    if (error && !this.toleratesErrors) throw new Error(`The widget ${name} doesn't compile: ${error}`);
    return parts.map((part) => (typeof part === "number" ? this.libraries[part] : part)).join("");
  }

  async load(name: string): Promise<string> {
    if (!this.#known.has(name)) {
      send({ type: "need-widget", name });
      await new Promise<void>((resolve) => this.#waiting.set(name, [...(this.#waiting.get(name) ?? []), resolve]));
    }
    return this.peek(name);
  }

  /** A resource under a URI of the user's own shows the errors of whichever widgets `widgetHtml` was asked for. */
  errorOf(name: string | undefined): string | undefined {
    return (name === undefined ? [...this.peeked] : [name])
      .map((candidate) => this.#known.get(candidate)?.error)
      .find(Boolean);
  }

  update(names: string[] | undefined, updates: WidgetUpdate[]): void {
    if (names) {
      this.#names = new Set(names);
      for (const name of this.#known.keys()) if (!this.#names.has(name)) this.#known.delete(name);
    }
    for (const update of updates) {
      this.#known.set(update.name, update);
      for (const resolve of this.#waiting.get(update.name) ?? []) resolve();
      this.#waiting.delete(update.name);
    }
  }
}
