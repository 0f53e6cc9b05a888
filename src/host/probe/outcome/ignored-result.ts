// Tells whether a page looks the same as before its call's input and result came.
import { elementsIn, isDevShell } from "../elements.ts";
import { textOf } from "./page-text.ts";

function snapshot(): string {
  const root = document.documentElement;
  // Applying the host's styles again puts the same variables in another order.
  const variables = [...root.style].sort().map((name) => root.style.getPropertyValue(name));
  const elements = elementsIn(root).map((element) => [
    element.localName === "style" ? element.textContent : textOf(element),
    [...element.attributes].map(({ name, value }) => name + value),
    Reflect.get(element, "value"),
    Reflect.get(element, "checked"),
  ]);
  return [variables, root.className, elements].join();
}

function valuesIn(data: unknown): unknown[] {
  if (typeof data === "object" && data !== null) return Object.values(data).flatMap(valuesIn);
  return typeof data === "number" || (typeof data === "string" && data) ? [data] : [];
}

export function watchResult(): () => boolean {
  /** Undefined once there is nothing to compare. */
  let before: string | undefined;
  let hasBegun = false;
  let input = new Set<unknown>();
  let hasData = false;
  addEventListener("message", ({ data }) => {
    if (!String(data?.method).startsWith("ui/notifications/tool-") || isDevShell()) return;
    // A page that is written for window.openai waits for its toolOutput, which it may have had from the start.
    const openai =
      [...document.scripts].some(({ text }) => text.includes("toolOutput")) && Reflect.get(window, "openai");
    if (openai ? !openai.toolOutput && !hasData : !hasBegun) before = snapshot();
    hasBegun = true;
    const { arguments: args, structuredContent, isError } = data.params ?? {};
    if (args) input = new Set(valuesIn(args));
    // Text is for the model, and { ok: true } or an echo of the input leaves nothing to draw.
    if (before && !isError) hasData ||= valuesIn(structuredContent).some((value) => !input.has(value));
  });

  return () => {
    if (!hasData || before === undefined) return false;
    // These change with no trace in the document.
    const isOpaque = elementsIn(document).some((element) => element.matches("canvas, iframe, video, audio"));
    if (isOpaque || snapshot() !== before) before = undefined;
    return before !== undefined;
  };
}
