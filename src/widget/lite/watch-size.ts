/** As tall as the content, whatever the frame's height is now, so that a widget can shrink too. */
function contentHeight(): number {
  const root = document.documentElement;
  const { height } = root.style;
  root.style.height = "max-content";
  const measured = root.getBoundingClientRect().height;
  root.style.height = height;
  return Math.ceil(measured);
}

/** Calls the listener with the page's size, and again when that changes, once a frame at most. */
export function watchSize(listener: (size: { width: number; height: number }) => void): void {
  let last = "";
  let isDue = false;

  function measure(): void {
    isDue = false;
    const size = { width: innerWidth, height: contentHeight() };
    if (JSON.stringify(size) === last) return;
    last = JSON.stringify(size);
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
