import type { PageReport } from "../../diagnostics/rules/page-rules.ts";

/** What a reload did about the widget's writes and typed text, for dev's terminal. `what` names a write. */
export type ReloadNote = { kind: "replayed" | "held"; what: string } | { kind: "unrestored-text" };
export type Report = PageReport | ReloadNote;

export function isReloadNote(report: Report): report is ReloadNote {
  return report.kind === "replayed" || report.kind === "held" || report.kind === "unrestored-text";
}
