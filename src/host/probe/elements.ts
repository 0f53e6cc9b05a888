/** Includes those in open shadow trees. */
export function elementsIn(root: ParentNode): Element[] {
  return [...root.querySelectorAll("*")].flatMap((element) => [
    element,
    ...(element.shadowRoot ? elementsIn(element.shadowRoot) : []),
  ]);
}

/** The element and all that it is drawn in, innermost first. */
export function ancestry(element: Element): Element[] {
  const parent = element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;
  return parent ? [element, ...ancestry(parent)] : [element];
}

export function isVisible(element: Element): boolean {
  const { width, height } = element.getBoundingClientRect();
  // Text for screen readers alone is shrunk to a pixel.
  return width > 1 && height > 1 && element.checkVisibility({ opacityProperty: true, visibilityProperty: true });
}

export function selectorOf({ localName, id, classList }: Element): string {
  return id ? `${localName}#${id}` : [localName, classList[0] ?? []].flat().join(".");
}

/** Dev's shell holds the widget in a frame, which has a probe of its own. */
export function isDevShell(): boolean {
  return document.getElementById("shell-style") !== null;
}
