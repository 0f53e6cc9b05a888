function canHoldFocus(element: Element): boolean {
  return element.getClientRects().length > 0 && !element.matches(":disabled");
}

function ancestorsOf({ parentElement }: Element): HTMLElement[] {
  return parentElement ? [parentElement, ...ancestorsOf(parentElement)] : [];
}

/** Never another control, which a second press of Enter would set off. */
function findStandIn(ancestors: HTMLElement[]): HTMLElement | undefined {
  const around = ancestors.find(canHoldFocus);
  const statuses = around?.querySelectorAll<HTMLElement>("[role=status]") ?? [];
  return [...statuses].find(canHoldFocus) ?? around;
}

/**
 * When the focused control is disabled, hidden or removed, moves focus to the `role="status"` element beside it, or
 * else to what held it. If the control comes back before the user moves on, so does focus. Call it once.
 */
export function keepFocus(): void {
  let control: HTMLElement | undefined;
  // Noted ahead, because a removed element has none.
  let ancestors: HTMLElement[] = [];
  let standIn: HTMLElement | undefined;

  addEventListener("focusin", ({ target }) => {
    if (target === standIn || !(target instanceof HTMLElement)) return;
    control = target;
    ancestors = ancestorsOf(target);
    standIn = undefined;
  });

  function restore(): void {
    // Focus that has gone to the chat stays there.
    if (!control || !document.hasFocus()) return;
    const focused = document.activeElement;
    if (focused !== control && focused !== standIn && focused !== document.body) return;
    if (canHoldFocus(control)) {
      if (standIn) control.focus({ preventScroll: true });
      return;
    }
    standIn = findStandIn(ancestors);
    if (standIn && !standIn.hasAttribute("tabindex")) standIn.tabIndex = -1;
    standIn?.focus({ preventScroll: true });
  }

  const changes = { subtree: true, childList: true, attributeFilter: ["disabled", "hidden", "class", "style"] };
  new MutationObserver(restore).observe(document.documentElement, changes);
}
