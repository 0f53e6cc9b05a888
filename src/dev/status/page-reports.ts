import { type FrameFinder, formatFrame, type Mistake } from "../../diagnostics/finding.ts";
import { describeVerdict } from "../../diagnostics/hosts/verdict.ts";
import { diagnoseReport } from "../../diagnostics/rules/page-rules.ts";
import type { Report } from "../../protocol/live-protocol.ts";
import type { Terminal } from "./terminal.ts";

export interface ReportContext {
  terminal: Terminal;
  findFrames: FrameFinder;
}

function placesIn(stack: unknown, { findFrames }: ReportContext): string[] {
  return typeof stack === "string" ? findFrames(stack).map(formatFrame) : [];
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
  if (!mistake || placesIn(mistake.unlessFrom, context).length > 0) return;
  log(describeMistake(mistake, context), mistake.severity === "warning" ? "warn" : "error");
}
