import { UserError } from "../../support/user-error.ts";
import { chooseCall, readArguments, scenarioAdvice, type ViewFlags, viewOptions } from "../choose-call.ts";
import { startSession } from "../start-session.ts";
import { capture } from "./capture.ts";
import { saveDefaultSet, saveDirectorySet } from "./directory-set.ts";
import { assertReplaceable, fileStem, freePath, savePicture } from "./output.ts";

export interface ScreenshotFlags extends ViewFlags {
  out?: string;
  directory?: boolean;
}

export async function screenshot(
  tool: string | undefined,
  json: string | undefined,
  flags: ScreenshotFlags,
): Promise<void> {
  const { root, out, scenario, directory } = flags;
  if (!tool && !scenario && !directory)
    throw new UserError('Name a tool, or give --scenario or --directory. "mcp-app call" lists the tools.');
  if (out && !directory) assertReplaceable(out);
  const args = await readArguments(json, flags);
  const session = await startSession(flags);
  try {
    const folder = (): string => out ?? freePath("screenshots");
    const withScenarios = session.served !== undefined || root !== undefined;
    if (!tool && !scenario) return await saveDefaultSet(session, withScenarios, viewOptions(flags), folder());
    const chosen = chooseCall(session, tool, args, flags);
    if (directory) return await saveDirectorySet(session, [chosen], folder());
    const { png, failure, hasThrown } = await capture(session, chosen);
    const file = out ?? freePath(fileStem(chosen.name), ".png");
    savePicture(file, png);
    console.log(file);
    if (failure !== undefined) {
      const cause = `${chosen.tool} answered with an error, which the picture shows: ${failure}`;
      throw new UserError([cause, scenarioAdvice(session, chosen)].join("\n").trim());
    }
    if (hasThrown) throw new UserError(`The widget of ${chosen.tool} threw an error, so the picture may be wrong.`);
  } finally {
    await session.close();
  }
}
