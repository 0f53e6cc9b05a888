import { contentHeight } from "../dom/content-height.ts";

/** Calls the listener with the page's size, and again when that changes, once a frame at most. */
export function watchSize(listener: (size: { width: number; height: number }) => void): void {
  let last = { width: 0, height: 0 };
  let isDue = false;

  function measure(): void {
    isDue = false;
    const size = { width: Math.ceil(innerWidth), height: contentHeight() };
    if (size.width === last.width && size.height === last.height) return;
    last = size;
    listener(size);
  }

  function measureSoon(): void {
    if (!isDue) requestAnimationFrame(measure);
    isDue = true;
  }

  const observer = new ResizeObserver(measureSoon);
  observer.observe(document.documentElement);
  observer.observe(document.body);
  measureSoon();
}
