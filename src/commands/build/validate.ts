import { DevServerBundler } from "../../compiler/dev-server-bundle.ts";
import { loadApp, type WidgetSupply } from "../../dev/upstream/load-app.ts";
import { tidyStack } from "../../dev/upstream/stacks.ts";
import type { WorkerProcess } from "../../dev/upstream/worker-process.ts";
import type { WidgetDocument } from "../../dev/widget-store.ts";
import type { Project } from "../../project/project.ts";
import { findWidgets } from "../../project/widget-files.ts";
import { formatFinding } from "../../rules/finding.ts";
import type { Inspection } from "../../runtime/inspect.ts";
import { UserError } from "../../support/user-error.ts";

const DEADLINE_MS = 30_000;
const WAY_OUT = "The build loads the server to look for mistakes. If it cannot load here, build with --no-validate.";

/** Loads the app in a worker, as dev does, and throws on any mistake that hosts would ignore in silence. */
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
  const start = await loadApp(worker, { root: project.root, bundle, widgets: supply, deadlineMs: DEADLINE_MS });
  const inspection = start.outcome === "started" ? await start.copy.app?.inspect() : undefined;
  if (!inspection) {
    const cause = start.outcome === "failed" ? start.cause : tidyStack(thrown || (await worker.exited), project.root);
    throw new UserError(`The server doesn't start: ${cause}${/^\w*Error/.test(cause) ? `\n${WAY_OUT}` : ""}`);
  }

  const findings = inspection.findings.filter(({ rule }) => project.rules[rule] !== "off");
  if (findings.length === 0) return inspection;
  throw new UserError(
    `The app has mistakes that hosts would ignore in silence:\n${findings.map((finding) => `  ${formatFinding(finding)}`).join("\n")}`,
  );
}
