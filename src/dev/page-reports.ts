import { uncaughtFix } from "../rules/constants.ts";
import { cspFix } from "../rules/csp.ts";
import { SCRIPT_ORIGIN } from "../rules/dev-marks.ts";
import type { Report } from "../rules/live-protocol.ts";
import { isInPackage } from "../support/paths.ts";
import type { Terminal } from "./terminal.ts";
import { sourcePosition } from "./upstream/stacks.ts";

const FRAME = new RegExp(`(${SCRIPT_ORIGIN}/\\w+\\.js):(\\d+):(\\d+)`, "g");
const MOST_FRAMES = 4;

const INSTEAD = {
  popup: "Open links with app.openLink().",
  form: "Handle the button's click instead of the form's submit event.",
  download: "Use app.downloadFile().",
  dialog: "Ask inside the widget.",
};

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

/** Prints what happened inside a widget, with positions in its sources. */
export function printPageReport(widget: string, report: Report, context: ReportContext): void {
  const log = (text: string, tone: "info" | "warn" | "error"): void =>
    context.terminal.log(`widget ${widget}`, text, tone);
  const places = placesIn(report && "stack" in report ? report.stack : undefined, context);
  const trace = places.map((place) => `\nat ${place}`).join("");
  switch (report?.kind) {
    case "console": {
      const tone = report.level === "error" || report.level === "warn" ? report.level : "info";
      log(`console.${report.level}: ${report.text}${places[0] ? ` (${places[0]})` : ""}`, tone);
      break;
    }
    case "error":
      log(`Uncaught ${report.text}${trace}\n${uncaughtFix(String(report.text)) ?? ""}`, "error");
      break;
    case "csp":
      log(
        `The CSP blocked ${report.blocked} (${report.directive}).${trace}\n${cspFix(String(report.directive), String(report.blocked))}`,
        "error",
      );
      break;
    case "blocked":
      log(`Hosts' sandboxes block this ${report.what}: ${report.text}\n${INSTEAD[report.what]}`, "warn");
      break;
    case "withheld":
      log(
        `A save never repeats a side effect, so ${report.what} got its earlier answer and was not sent.\nIf a tool only reads, give it annotations: { readOnlyHint: true }.`,
        "info",
      );
      break;
    case "unplaced-text":
      log(
        "What you entered was not put back, as the fields can't be told apart. Give each an id, a name or a label.",
        "warn",
      );
      break;
    case "no-handshake":
      log("It never connected to the host, which would keep it hidden. Call app.connect() in its script.", "error");
      break;
  }
}
