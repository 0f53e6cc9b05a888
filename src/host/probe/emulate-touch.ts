// A page can't make the browser emulate a touch screen for one frame, so the widget's media queries are rewritten.

type View = Window & typeof globalThis;

declare global {
  interface Window {
    /** Set by our own host in a widget's frame, for the frames that the dev shell nests in it. */
    __mcpAppEmulateTouch?: (view: View) => void;
  }
}

const POINTER_FEATURE = /\(\s*(?:any-)?(hover|pointer)\s*(?::\s*(\w+)\s*)?\)/gi;
const TRUE_OF_TOUCH = ["hover:none", "pointer:coarse", "pointer:"];
const ALWAYS = "(grid: 0)";
const NEVER = "(grid: 1)";

function forTouch(query: string): string {
  return query.replace(POINTER_FEATURE, (_all, feature, value = "") =>
    TRUE_OF_TOUCH.includes(`${feature}:${value}`.toLowerCase()) ? ALWAYS : NEVER,
  );
}

/** Replaces matchMedia. Returns a function that notifies its lists' listeners of a change. */
function emulateInScripts(view: View, isTouch: () => boolean): () => void {
  const matchNatively = view.matchMedia.bind(view);
  const lists = new Map<string, { list: MediaQueryList; update(): void }>();

  function emulatedList(query: string): { list: MediaQueryList; update(): void } {
    const [real, touch] = [matchNatively(query), matchNatively(forTouch(query))];
    const list = Object.defineProperties(matchNatively(NEVER), {
      media: { value: real.media },
      matches: { get: () => (isTouch() ? touch : real).matches },
    });
    let matched = list.matches;
    function update(): void {
      if (matched === list.matches) return;
      matched = list.matches;
      list.dispatchEvent(new view.MediaQueryListEvent("change", { media: list.media, matches: matched }));
    }
    for (const source of [real, touch]) source.addEventListener("change", update);
    return { list, update };
  }

  view.matchMedia = (query) => {
    if (forTouch(String(query)) === String(query)) return matchNatively(query);
    const entry = lists.get(query) ?? emulatedList(query);
    lists.set(query, entry);
    return entry.list;
  };
  return () => {
    for (const { update } of lists.values()) update();
  };
}

function readableRules(sheet: CSSStyleSheet | CSSRule): CSSRule[] {
  try {
    return [...((sheet as CSSStyleSheet).cssRules ?? [])];
  } catch {
    // The sheet comes from another origin.
    return [];
  }
}

function mediaListsIn(owner: CSSStyleSheet | CSSRule): MediaList[] {
  const { media } = owner as CSSStyleSheet;
  return [...(media ? [media] : []), ...readableRules(owner).flatMap(mediaListsIn)];
}

/** Returns a function that brings the page's style sheets in line with the device. */
function emulateInStyles({ document }: View, isTouch: () => boolean): () => void {
  const originals = new Map<MediaList, string>();
  /** CSS-in-JS adds rules to a sheet that is there already. */
  let ruleCounts = new WeakMap<CSSStyleSheet, number>();

  function restore(): void {
    for (const [media, text] of originals) media.mediaText = text;
    originals.clear();
    ruleCounts = new WeakMap();
  }

  function rewrite(sheet: CSSStyleSheet): void {
    const count = readableRules(sheet).length;
    if (ruleCounts.get(sheet) === count) return;
    ruleCounts.set(sheet, count);
    for (const media of mediaListsIn(sheet)) {
      if (forTouch(media.mediaText) === media.mediaText) continue;
      originals.set(media, media.mediaText);
      media.mediaText = forTouch(media.mediaText);
    }
  }

  return () => (isTouch() ? [...document.styleSheets, ...document.adoptedStyleSheets].forEach(rewrite) : restore());
}

/** Makes `hover` and `pointer` queries answer as on a touch screen, for as long as `marked` has `data-touch`. */
export function emulateTouch(view: View, marked: Element): void {
  const isTouch = (): boolean => marked.hasAttribute("data-touch");
  const updateStyles = emulateInStyles(view, isTouch);
  const updateScripts = emulateInScripts(view, isTouch);
  new view.MutationObserver(updateStyles).observe(view.document, { childList: true, subtree: true });
  view.document.addEventListener("load", updateStyles, { capture: true });
  new view.MutationObserver(() => {
    updateStyles();
    updateScripts();
  }).observe(marked, { attributeFilter: ["data-touch"] });
}
