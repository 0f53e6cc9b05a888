import { SCRIPT_ORIGIN } from "../rules/dev-marks.ts";
import type { Mistake } from "../rules/finding.ts";
import { describeVerdict } from "../rules/hosts/verdict.ts";
import type { Report } from "../rules/live-protocol.ts";
import { diagnoseReport } from "../rules/page-rules.ts";
import { isInPackage } from "../support/paths.ts";
import type { Terminal } from "./terminal.ts";
import { sourcePosition } from "./upstream/stacks.ts";

const FRAME = new RegExp(`(${SCRIPT_ORIGIN}/\\w+\\.js):(\\d+):(\\d+)`, "g");
const MOST_FRAMES = 4;

export interface ReportContext {
  terminal: Terminal;
  root: string;
  sourceMap(url: string): string | undefined;
}

function placesIn(stack: string | undefined, { root, sourceMap }: ReportContext): string[] {
  return [...String(stack).matchAll(FRAME)]
    .flatMap(([, url = "", line, column]) => {
      const map = sourceMap(url);
      return (map && Number(line) > 0 && sourcePosition(map, Number(line), Number(column), root)) || [];
    })
    .filter((place) => !isInPackage(place) && !place.includes("/dist/widget/"))
    .slice(0, MOST_FRAMES);
}

function describeMistake({ rule, cause, fix, hosts, detail }: Mistake, context: ReportContext): string {
  return [
    cause,
    ...placesIn(detail, context).map((place) => `at ${place}`),
    ...(hosts ? [`Hosts: ${describeVerdict(hosts)}.`] : []),
    `${fix} [${rule}]`,
  ].join("\n");
}

/** Prints what happened inside a widget, with positions in its sources. */
export function printPageReport(widget: string, report: Report, context: ReportContext): void {
  const log = (text: string, tone: "info" | "warn" | "error"): void =>
    context.terminal.log(`widget ${widget}`, text, tone);
  switch (report?.kind) {
    case "withheld":
      log(
        `A save never repeats a side effect, so ${report.what} got its earlier answer and was not sent.\nIf a tool only reads, give it annotations: { readOnlyHint: true }.`,
        "info",
      );
      return;
    case "unplaced-text":
      log(
        "What you entered was not put back, as the fields can't be told apart. Give each an id, a name or a label.",
        "warn",
      );
      return;
    case "console": {
      const [place] = placesIn(report.stack, context);
      const tone = report.level === "error" || report.level === "warn" ? report.level : "info";
      log(`console.${report.level}: ${report.text}${place ? ` (${place})` : ""}`, tone);
    }
  }
  const mistake = diagnoseReport(report);
  if (mistake) log(describeMistake(mistake, context), mistake.severity === "warning" ? "warn" : "error");
}
