import { posix } from "node:path";
import colors from "picocolors";
import { inspectProject } from "../../commands/build/inspect-project.ts";
import type { Project } from "../../project/project.ts";
import { widgetNameIn } from "../../protocol/constants.ts";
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

/** Names may be computed or come from a package, so only the running app knows them all. */
async function takenInApp(project: Project, { tool, helperTools, widget }: Instance): Promise<string[]> {
  const app = await inspectProject(project);
  if (!app?.isToolListKnown) {
    const cause = "The server doesn't start without your data and variables, or doesn't list its tools";
    console.log(colors.yellow(`${cause}, so it may have a tool named ${tool} already. "mcp-app check" will tell.`));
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
  const taken = files.length > 0 || project.server ? files : await takenInApp(project, instance);
  if (taken.length === 0) return;
  throw new UserError(`The project already has ${taken.join(", ")}. Nothing was changed. Choose another name.`);
}
