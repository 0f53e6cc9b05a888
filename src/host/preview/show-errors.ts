// The preview has no Problems panel beside it, so a broken widget says why on its own page.
import { formatFrame, type SourceFrame } from "../../diagnostics/finding.ts";
import { diagnoseReport, type PageReport } from "../../diagnostics/rules/page-rules.ts";
import type { Panel } from "../reload/panel.ts";

export async function showError(
  report: PageReport,
  panel: Panel,
  findFrames: (stack: string) => Promise<SourceFrame[]>,
): Promise<void> {
  const mistake = diagnoseReport(report);
  if (!mistake || mistake.severity === "warning") return;
  const [frame] = report.stack ? await findFrames(report.stack) : [];
  panel.showProblem(frame ? `${formatFrame(frame)}: ${mistake.cause}` : mistake.cause, mistake.fix);
}
