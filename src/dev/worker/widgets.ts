import type { WidgetSource } from "../../runtime/widgets/widget-source.ts";
import type { WidgetText } from "./messages.ts";
import { send } from "./send.ts";

/** The widgets as the worker sees them. It asks dev for each when it is read. */
export class FetchedWidgets implements WidgetSource {
  /** The widgets that `widgetHtml` has returned. */
  readonly widgetHtmlNames = new Set<string>();
  #names = new Set<string>();
  readonly #texts = new Map<string, WidgetText>();
  readonly #waiting = new Map<string, (() => void)[]>();

  names(): string[] {
    return [...this.#names];
  }

  has(name: string): boolean {
    return this.#names.has(name);
  }

  peek(name: string): string {
    if (!this.widgetHtmlNames.has(name)) send({ type: "widget-html-used", name });
    this.widgetHtmlNames.add(name);
    return this.#html(name);
  }

  async load(name: string): Promise<string> {
    send({ type: "need-widget", name });
    await new Promise<void>((resolve) => this.#waiting.set(name, [...(this.#waiting.get(name) ?? []), resolve]));
    return this.#html(name);
  }

  update(names: string[], texts: WidgetText[]): void {
    this.#names = new Set(names);
    for (const text of texts) {
      this.#texts.set(text.name, text);
      this.#waiting.get(text.name)?.shift()?.();
    }
  }

  #html(name: string): string {
    const { html = "", error } = this.#texts.get(name) ?? {};
    if (error) throw new Error(`The widget ${name} doesn't compile: ${error}`);
    return html;
  }
}
