import { about, type Finding, type Mistake } from "../../../diagnostics/finding.ts";
import { offers, PROFILES, type ProfileName } from "../../../diagnostics/hosts/profiles.ts";
import { diagnose } from "../../../diagnostics/rules/view-rules.ts";
import type { Widget } from "../../../diagnostics/rules/widget-rules.ts";
import type { HeadlessHost, HeadlessView } from "../../../host/headless/headless.ts";
import { browserAsset } from "../../../support/package.ts";
import { UserError } from "../../../support/user-error.ts";
import type { PlannedCall } from "../calls.ts";
import { type Appearance, directoryMistakes, safeAreaMistakes } from "./directory.ts";
import { isDrawn } from "./drawn.ts";

export interface ViewCheck {
  call: PlannedCall;
  widget: Widget;
  appearance: Appearance;
  profile: ProfileName;
  directory: boolean;
  timeout: number;
  assertServing(): Promise<unknown>;
}

/** How Playwright says that a page has died or hung. */
const PAGE_LOST = /crashed|context was destroyed|detached|Timeout/;
/** Without its data a widget may rightly show nothing. */
const NEED_DATA = ["zero-height", "no-size"];
/** After these there is no layout to measure. */
const NO_LAYOUT = ["zero-height", "resize-loop", "leaves-page"];

/** Where popups are allowed, the links that the check clicks would otherwise be visited. */
async function stopNavigation({ page }: HeadlessView): Promise<void> {
  await page
    .context()
    .route("**", (route) => (route.request().isNavigationRequest() ? route.abort() : route.fallback()));
}

async function pageMistakes(
  view: HeadlessView,
  { call, widget, appearance, profile, directory }: ViewCheck,
): Promise<Mistake[]> {
  if (!(await isDrawn(view))) return [diagnose.blank(Boolean(call.result?.isError))];
  await view.frame.evaluate(browserAsset("measure.js"));
  const measures = await view.frame.evaluate(() => window.mcpAppCheck.measure());
  const mistakes = directory ? await directoryMistakes(view, measures, appearance, widget.html) : [];
  if (appearance.device === "phone" && measures.overflow > 1) mistakes.push(diagnose.phoneOverflow(measures.overflow));
  if (offers(PROFILES[profile], "popups")) await stopNavigation(view);
  if (await view.frame.evaluate(() => window.mcpAppCheck.clickLinks())) await view.settled();
  const isStillThere = !view.problems.some(({ rule }) => NO_LAYOUT.includes(rule));
  if (directory && appearance.device === "phone" && isStillThere) mistakes.push(...(await safeAreaMistakes(view)));
  return mistakes;
}

/** A page that has stopped answering would hold an evaluation for ever. */
function within<Value>(timeout: number, work: Promise<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new UserError("The page stopped answering.")), timeout);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

/** Shows a widget in one theme on one device, and returns what goes wrong. A call with no result only loads the widget. */
export async function checkView(host: HeadlessHost, check: ViewCheck): Promise<Finding[]> {
  const { call, widget, appearance, profile, timeout } = check;
  const { result } = call;
  const data = result ? { result } : { result: { content: [] }, faults: ["drop-result" as const] };
  let view: HeadlessView | undefined;
  try {
    view = await host.open({
      tool: call.tool.name,
      arguments: call.arguments,
      ...data,
      ...appearance,
      host: profile,
      timeout,
    });
    const hasLayout =
      result && view.phase === "connected" && !view.problems.some(({ rule }) => NO_LAYOUT.includes(rule));
    const mistakes = hasLayout ? await within(timeout, pageMistakes(view, check)) : [];
    // What is wrong with the result itself was reported when the tool was called.
    const problems = view.problems.filter(
      ({ rule, subject }) => subject.kind !== "tool" && (result || !NEED_DATA.includes(rule)),
    );
    return [...problems, ...about("resource", widget.uri, mistakes)];
  } catch (error) {
    // If it is the server that has gone, this throws and says so.
    await check.assertServing();
    if (!(error instanceof UserError) && !PAGE_LOST.test(String(error))) throw error;
    return about("resource", widget.uri, [diagnose.unresponsive(timeout / 1000)]);
  } finally {
    await view?.close();
  }
}
