// Runs axe-core inside a widget's frame.
import axe from "axe-core";

export interface Violation {
  id: string;
  help: string;
  helpUrl: string;
  isCritical: boolean;
  elements: { selector: string; message: string }[];
}

const WCAG_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"];
/** These concern a whole page, which is the host's. */
const PAGE_RULES = ["document-title", "html-has-lang", "bypass", "meta-viewport"];

/** `backdrop` is the colour that shows through the widget. axe would assume white. */
async function audit(backdrop: string | undefined): Promise<Violation[]> {
  const { style } = document.documentElement;
  if (backdrop) style.setProperty("transition", "none", "important");
  if (backdrop) style.setProperty("background-color", backdrop, "important");
  // Text that is still fading in has no contrast to speak of.
  for (const animation of document.getAnimations()) {
    if (animation.effect?.getComputedTiming().endTime !== Number.POSITIVE_INFINITY && animation.playbackRate)
      animation.finish();
  }
  const { violations } = await axe.run(document, {
    runOnly: WCAG_AA,
    rules: Object.fromEntries(PAGE_RULES.map((id) => [id, { enabled: false }])),
    resultTypes: ["violations"],
    iframes: false,
    preload: false,
  });
  return violations.map(({ id, help, helpUrl, impact, nodes }) => ({
    id,
    help,
    helpUrl,
    isCritical: impact === "critical",
    elements: nodes.map(({ target, any }) => ({ selector: target.flat().join(" "), message: any[0]?.message ?? help })),
  }));
}

declare global {
  interface Window {
    mcpAppAudit: typeof audit;
  }
}

window.mcpAppAudit = audit;
