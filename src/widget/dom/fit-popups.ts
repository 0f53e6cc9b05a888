// An app reports the height of <html>, which leaves out what is positioned: menus, popovers and dialogs. While one of
// those needs more room, <html> gets a min-height.
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { contentHeight } from "./content-height.ts";

/** Room for a shadow. */
const MARGIN = 8;
/** A popup opens next to what is shown. What lies further off was put there to be out of sight. */
const NEAR = 48;
/** As high as an inline widget should be. */
const MAX_SCROLLER = 500;
/** Between two inputs of the user's. This ends any loop with a page that answers each resize by growing. */
const MAX_GROWTHS = 5;
const STILL_MS = 50;
const POPUP = "dialog,[popover],[role=dialog],[role=menu],[role=listbox]";

interface Popup {
  /** The height that it holds the page to. It never falls while the popup shows, so a menu can't flip to and fro. */
  held: number;
  /** The height that it needed when last measured. */
  needed?: number;
  /** How far it stuck out when the page last grew for it. */
  overhang?: number;
  /** It moves with the frame's edge, as a closed drawer does, so no frame is high enough. */
  followsFrame?: boolean;
}

function* positionedIn(parent: ParentNode): Generator<Element> {
  for (const element of parent.children) {
    const { display, position, opacity, visibility } = getComputedStyle(element);
    if (display === "none" || opacity === "0") continue;
    if (/absolute|fixed/.test(position) && visibility === "visible") yield element;
    if (element instanceof HTMLElement) yield* positionedIn(element);
    if (element.shadowRoot) yield* positionedIn(element.shadowRoot);
  }
}

/** The part of each element that a frame of any height would show: only the browser knows all that clips it. */
function unclipped(elements: Element[]): Promise<IntersectionObserverEntry[]> {
  return new Promise((resolve) => {
    if (elements.length === 0) return resolve([]);
    const observer = new IntersectionObserver(
      (entries) => {
        observer.disconnect();
        resolve(entries.filter((entry) => entry.intersectionRect.height > 1));
      },
      { root: document, rootMargin: "9999px 0px" },
    );
    for (const element of elements) observer.observe(element);
  });
}

function neededHeight({ target, intersectionRect }: IntersectionObserverEntry, room: number): number {
  const offset = getComputedStyle(target).position === "fixed" ? 0 : scrollY;
  const top = intersectionRect.top + offset;
  const bottom = intersectionRect.bottom + offset;
  if (top > room + NEAR || bottom < 0) return 0;
  // A dialog, or a library's menu, shrinks to the frame and scrolls.
  const box = [target, target.firstElementChild].find((element) => element?.matches(POPUP));
  const scrolled = box && /auto|scroll/.test(getComputedStyle(box).overflowY) ? box.scrollHeight - box.clientHeight : 0;
  const isSqueezed = scrolled > 1 && (top < NEAR || bottom > room - NEAR);
  return Math.floor(Math.max(bottom - Math.min(top, 0), isSqueezed ? Math.min(room + scrolled, MAX_SCROLLER) : 0));
}

/** The most that the host lets the frame grow to. */
function maxHeight({ displayMode = "inline", containerDimensions }: McpUiHostContext): number {
  const { height, maxHeight = Infinity }: { height?: number; maxHeight?: number } = { ...containerDimensions };
  return displayMode === "inline" && !height ? maxHeight : 0;
}

export function fitPopups(host: () => McpUiHostContext): void {
  const { style } = document.documentElement;
  let popups = new Map<Element, Popup>();
  let held = 0;
  let ownMinHeight = "";
  let growths = 0;
  let pause = 0;
  let isDue = false;

  function hold(height: number): void {
    if (height === held) return;
    if (held === 0) ownMinHeight = style.minHeight;
    if (height > held) growths++;
    held = height;
    style.minHeight = height ? `${height}px` : ownMinHeight;
  }

  function update(popup: Popup, needed: number, room: number): Popup {
    const overhang = needed - room;
    if (overhang <= 0 || popup.followsFrame) return { ...popup, overhang: undefined };
    // It may be sliding in, or not yet placed.
    if (needed !== popup.needed) {
      fitSoon(STILL_MS);
      return { ...popup, needed };
    }
    if (overhang === popup.overhang || growths >= MAX_GROWTHS) return { held: 0, followsFrame: true };
    return { held: needed + MARGIN, overhang };
  }

  async function fit(): Promise<void> {
    const started = performance.now();
    const elements = [...positionedIn(document.body)];
    // A large page that changes all the time spends a tenth of it here at most.
    pause = (performance.now() - started) * 10;
    isDue = false;
    const entries = await unclipped(elements);
    const room = entries.length && Math.max(innerHeight, contentHeight());
    const limit = maxHeight(host());
    popups = new Map(
      entries.map((entry) => {
        const needed = Math.min(neededHeight(entry, room), limit);
        return [entry.target, update(popups.get(entry.target) ?? { held: 0 }, needed, room)];
      }),
    );
    hold(Math.min(Math.max(0, ...[...popups.values()].map((popup) => popup.held)), limit));
  }

  function fitSoon(delay = 0): void {
    if (!isDue) setTimeout(fit, Math.max(delay, pause));
    isDue = true;
  }

  new MutationObserver(() => fitSoon()).observe(document.body, { subtree: true, childList: true, attributes: true });
  // CSS and the browser open popups with no change to the document.
  for (const type of ["resize", "toggle", "transitionend", "animationend", "focusin", "focusout", "click"]) {
    addEventListener(type, () => fitSoon(), true);
  }
  for (const type of ["pointerover", "pointerout", "keydown"]) {
    addEventListener(
      type,
      () => {
        growths = 0;
        fitSoon();
      },
      true,
    );
  }
  fitSoon();
}
