const HOST_PROTOCOLS = ["http:", "https:", "mailto:", "tel:"];

/** The sandbox allows no new tab, and a followed link would replace the widget, so the host opens links. */
export function routeLinks(open: (url: string) => Promise<unknown>): void {
  function onClick(event: MouseEvent): void {
    if (event.defaultPrevented || event.button > 1) return;
    const link = event.composedPath().find((node) => node instanceof Element && node.matches("a[href]"));
    if (!(link instanceof Element) || link.hasAttribute("download")) return;
    event.preventDefault();
    const href = link.getAttribute("href") ?? "";
    // In a srcdoc frame even a fragment resolves against the parent page, and would load that.
    if (href.startsWith("#")) document.getElementById(href.slice(1))?.scrollIntoView();
    else if (URL.canParse(href) && HOST_PROTOCOLS.includes(new URL(href).protocol)) {
      open(new URL(href).href).catch((error) => console.warn(`The host did not open ${href}: ${error.message}`));
    } else console.warn(`A widget can open only absolute http, https, mailto and tel links, not "${href}".`);
  }
  document.addEventListener("click", onClick);
  document.addEventListener("auxclick", onClick);
}
