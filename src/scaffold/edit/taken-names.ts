import { posix } from "node:path";
import colors from "picocolors";
import { DevSession } from "../../dev/session.ts";
import type { Project } from "../../project/project.ts";
import { widgetNameIn } from "../../protocol/constants.ts";
import type { Inspection } from "../../runtime/mcp/inspect.ts";
import { shownPath } from "../../support/paths.ts";
import { UserError } from "../../support/user-error.ts";
import type { Instance } from "../templates/instance.ts";
import { findConflicts } from "./write-files.ts";

function takenFiles({ root, widgetFolder }: Project, { files, widget }: Instance): string[] {
  // A widget has two forms, and only one of them may exist.
  const forms = [`${widget}.html`, `${widget}/index.html`];
  return findConflicts(root, [
    ...files.keys(),
    ...forms.map((form) => posix.join(shownPath(root, widgetFolder), form)),
  ]);
}

/** Names may be computed or come from a package, so only the running app knows them all. No tool is called. */
async function inspectApp(root: string): Promise<Inspection | undefined> {
  const terminal = { write: (): void => {}, log: (): void => {} };
  const session = new DevSession({ root, live: false, namesScripts: false, terminal, headers: {}, stdout: 2 });
  try {
    await session.started();
    return await session.supervisor.deployment?.server.app?.inspect();
  } finally {
    await session.close();
  }
}

async function takenInApp(root: string, { tool, helperTools, widget }: Instance): Promise<string[]> {
  const app = await inspectApp(root);
  if (!app) {
    const advice = 'Run "mcp-app check" once it does.';
    console.log(colors.yellow(`The server doesn't start, so its tools may have the name ${tool} already. ${advice}`));
    return [];
  }
  const served: { name: string }[] = JSON.parse(app.lists.tools);
  const tools = [tool, ...helperTools].filter((wanted) => served.some(({ name }) => name === wanted));
  // On macOS and Windows, a new file would also answer for a name in other letter case.
  const hasWidget = app.widgets.some(({ uri }) => widgetNameIn(uri)?.toLowerCase() === widget);
  return [...tools.map((name) => `the tool ${name}`), ...(hasWidget ? [`the widget ${widget}`] : [])];
}

/** A server that runs by itself isn't asked: its widget may well be meant for a tool that it has. */
export async function refuseTakenNames(project: Project, instance: Instance): Promise<void> {
  const files = takenFiles(project, instance);
  const taken = files.length > 0 || project.server ? files : await takenInApp(project.root, instance);
  if (taken.length === 0) return;
  throw new UserError(`The project already has ${taken.join(", ")}. Nothing was changed. Choose another name.`);
}
