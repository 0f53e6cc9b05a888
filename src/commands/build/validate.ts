import { DevServerBundler } from "../../compiler/server/dev-server-bundle.ts";
import { loadApp, type WidgetSupply } from "../../dev/upstream/app/load-app.ts";
import { tidyStack } from "../../dev/upstream/app/stacks.ts";
import type { WorkerProcess } from "../../dev/upstream/app/worker-process.ts";
import type { WidgetDocument } from "../../dev/widgets/widget-store.ts";
import { formatFinding } from "../../diagnostics/finding.ts";
import type { Project } from "../../project/project.ts";
import { runningDevNote } from "../../project/running-dev.ts";
import { findWidgets } from "../../project/widget-files.ts";
import type { Inspection } from "../../runtime/mcp/inspect.ts";
import { UserError } from "../../support/user-error.ts";
import { LOAD_SECONDS } from "./proving-ground.ts";

export const WAY_OUT =
  "The build loads the server to look for mistakes. If it cannot load here, build with --no-validate.";

/** Lines that name a running dev as what may keep the server from starting. Without one, "". */
export function devNote({ root }: Project, failure: string): string {
  return runningDevNote(root, failure, () => "Stop it, or build with --no-validate.");
}

/** Prints the warnings, and throws on any mistake that hosts would ignore in silence. */
export function judgeFindings(project: Project, inspection: Inspection): void {
  const findings = inspection.findings.filter(({ rule }) => project.rules[rule] !== "off");
  for (const finding of findings)
    if (finding.severity === "warning") console.warn(`Warning: ${formatFinding(finding)}`);
  const errors = findings
    .filter(({ severity }) => severity === "error")
    .map((finding) => `  ${formatFinding(finding)}`);
  if (errors.length > 0)
    throw new UserError(`The app has mistakes that hosts would ignore in silence:\n${errors.join("\n")}`);
}

/** For a build of the widgets alone, which has no server of its own to start: loads the app as dev does. */
export async function validateApp(
  project: Project,
  worker: WorkerProcess,
  widgets: Promise<WidgetDocument[]>,
): Promise<Inspection> {
  const bundler = new DevServerBundler(project);
  const bundle = await bundler.bundle().finally(() => bundler.dispose());
  const supply: WidgetSupply = {
    names: () => [...findWidgets(project).keys()],
    async text(name) {
      const compiled = await widgets.catch(() => []);
      return { name, html: compiled.find((widget) => widget.name === name)?.parts.join("") ?? "" };
    },
  };
  let thrown = "";
  worker.on("message", (message) => {
    if (message.type === "event" && message.event.type === "error") thrown ||= String(message.event.error);
  });
  const start = await loadApp(worker, {
    root: project.root,
    bundle,
    widgets: supply,
    deadlineMs: LOAD_SECONDS * 1000,
  });
  const inspection = start.outcome === "started" ? await start.server.app?.inspect() : undefined;
  if (!inspection) {
    const cause = start.outcome === "failed" ? start.cause : tidyStack(thrown || (await worker.exited), project.root);
    const advice = /^\w*Error/.test(cause) ? devNote(project, cause) || `\n${WAY_OUT}` : "";
    throw new UserError(`The server doesn't start: ${cause}${advice}`);
  }

  judgeFindings(project, inspection);
  return inspection;
}
