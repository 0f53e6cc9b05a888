// The shell's own page, which the host may have added to.
import type { HostStyles } from "./frame-messages.ts";

/** All that the shell shows is in this one box, as some hosts add up the heights of the body's children. */
export const stageElement = document.getElementById("stage") as HTMLElement;

export function hostStyles(): HostStyles {
  const { style } = document.documentElement;
  const variables = [...style]
    .filter((name) => name.startsWith("--"))
    .map((name) => `${name}:${style.getPropertyValue(name)};`);
  const sheets = [...document.querySelectorAll("style:not(#shell-style)")].map((sheet) => sheet.textContent);
  return {
    css: [...sheets, ...(variables.length > 0 ? [`:root{${variables.join("")}}`] : [])].join("\n"),
    bodyClasses: [...document.body.classList],
  };
}

export function onHostStylesChange(listener: () => void, signal: AbortSignal): void {
  const observer = new MutationObserver(listener);
  observer.observe(document.documentElement, { attributeFilter: ["style"] });
  observer.observe(document.body, { attributeFilter: ["class"] });
  observer.observe(document.head, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
