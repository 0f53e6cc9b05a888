import type { Reporter, Sandboxed } from "../../diagnostics/rules/page-rules.ts";
import { currentStack, spyOn } from "./spy.ts";

type Blocked = (what: Sandboxed, text: string, link?: { inPlace: true }) => void;

/** Calls back once the page has had its chance to handle the event, unless it prevented the default. */
function onUnhandled<Type extends "click" | "keypress">(
  type: Type,
  listener: (event: WindowEventMap[Type], target: Element) => void,
) {
  const watch = (event: WindowEventMap[Type]): void => {
    const [target] = event.composedPath();
    if (target instanceof Element) setTimeout(() => event.defaultPrevented || listener(event, target));
  };
  addEventListener(type, watch, { capture: true });
}

function watchLinks(blocked: Blocked, report: Reporter): void {
  function check(link: HTMLAnchorElement): void {
    const href = link.getAttribute("href");
    const leavesPage = /^(https?:|mailto:|tel:|\/\/)/i.test(href ?? "");
    if (link.hasAttribute("download")) blocked("download", link.download || link.href);
    else if (link.href && link.target === "_blank") blocked("popup", link.href);
    else if (leavesPage) blocked("popup", link.href, { inPlace: true });
    else if (href && !/^(#|[a-z][a-z\d+.-]*:)/i.test(href))
      report({ kind: "leaves-page", how: `A link leads to "${href}"` });
  }
  // A download link is usually clicked from code without ever joining the document.
  spyOn(HTMLAnchorElement.prototype, "click", (link) => link.isConnected || check(link));
  onUnhandled("click", (_event, target) => {
    const link = target.closest("a");
    if (link instanceof HTMLAnchorElement) check(link);
  });
}

/** A button in a form submits it by default, which is harmless unless the page is waiting for that. */
function watchForms(blocked: Blocked): void {
  const listening = new WeakSet<object>();
  spyOn(
    EventTarget.prototype,
    "addEventListener",
    (target, type) => type === "submit" && listening.add(target ?? window),
  );

  function awaitsSubmit(node: Node | null): boolean {
    if (!node) return listening.has(window);
    const entries = Object.entries(node);
    // React listens for every event at its root, so only the props tell.
    const isReactRoot = entries.some(([key]) => key.startsWith("_reactListening"));
    const hasProp = entries.some(([key, props]) => key.startsWith("__reactProps") && (props.onSubmit || props.action));
    const hasListener = (listening.has(node) && !isReactRoot) || Boolean((node as HTMLElement).onsubmit);
    return hasProp || hasListener || awaitsSubmit(node.parentNode);
  }
  function check(form: HTMLFormElement | null | undefined, how: string): void {
    if (form && (form.hasAttribute("action") || form.method === "dialog" || awaitsSubmit(form))) blocked("form", how);
  }

  onUnhandled("click", (_event, target) => {
    const button = target.closest<HTMLButtonElement>("button, input");
    if (button?.type === "submit") check(button.form, "a submit button");
  });
  onUnhandled("keypress", ({ key }, target) => {
    const form = key === "Enter" && target instanceof HTMLInputElement ? target.form : null;
    // With a submit button, Enter clicks it. With several fields and none, Enter does nothing anywhere.
    const hasButton = form?.querySelector("button:not([type]), [type=submit]");
    if (!hasButton && form?.querySelectorAll("input").length === 1) check(form, "the Enter key");
  });
  for (const name of ["submit", "requestSubmit"] as const) {
    spyOn(HTMLFormElement.prototype, name, () => blocked("form", `${name}()`));
  }
}

/** Reports what the minimal sandbox drops in silence, whether or not this frame's does. */
export function watchSandbox(report: Reporter): void {
  const blocked: Blocked = (what, text, link) =>
    report({ kind: `blocked-${what}`, text: text.slice(0, 200), stack: currentStack(), ...link });
  for (const name of ["open", "alert", "confirm", "prompt", "print"] as const) {
    spyOn(window, name, (_self, first) => blocked(name === "open" ? "popup" : "dialog", `${name}(${first ?? ""})`));
  }
  watchLinks(blocked, report);
  watchForms(blocked);
}
