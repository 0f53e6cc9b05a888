import { DevServerBundler } from "../../compiler/dev-server-bundle.ts";
import { tidyStack } from "../../dev/upstream/stacks.ts";
import type { WidgetDocument, WorkerProcess } from "../../dev/upstream/worker-process.ts";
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
  worker.sendWidgets(bundle.takesWidgets ? await widgets : [], { names: [...findWidgets(project).keys()] });

  let thrown = "";
  worker.on("message", (message) => {
    if (message.type === "event" && message.event.type === "error") thrown ||= String(message.event.error);
  });
  const deadline = setTimeout(() => {
    thrown = `It didn't finish loading in ${DEADLINE_MS / 1000} s.`;
    worker.signal("SIGKILL");
  }, DEADLINE_MS);
  const { failure } = await worker.load(bundle.file, false);
  const inspection = failure ? undefined : (await worker.ask({ type: "inspect" }, "inspected"))?.inspection;
  clearTimeout(deadline);
  if (!inspection) {
    const cause = tidyStack(thrown || failure || (await worker.exited), project.root);
    throw new UserError(`The server doesn't start: ${cause}${/^\w*Error/.test(cause) ? `\n${WAY_OUT}` : ""}`);
  }

  const findings = inspection.findings.filter(({ rule }) => project.rules[rule] !== "off");
  if (findings.length === 0) return inspection;
  throw new UserError(
    `The app has mistakes that hosts would ignore in silence:\n${findings.map((finding) => `  ${formatFinding(finding)}`).join("\n")}`,
  );
}
