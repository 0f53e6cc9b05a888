/** As tall as the content, whatever the frame's height is now, so that a widget can shrink too. */
export function contentHeight(): number {
  const root = document.documentElement;
  const { height } = root.style;
  root.style.height = "max-content";
  const measured = root.getBoundingClientRect().height;
  root.style.height = height;
  return Math.ceil(measured);
}
