import type { Arguments } from "../../host/call/record.ts";
import type { OpenOptions } from "../../host/headless/headless.ts";
import { listScenarios } from "../../host/scenarios/scenario-files.ts";
import type { AppSession } from "../../session/app-session.ts";
import { UserError } from "../../support/user-error.ts";
import { readObject } from "../call/arguments.ts";
import { type AppFlags, startSession } from "../start-session.ts";
import { capture } from "./capture.ts";
import { type Shot, saveDefaultSet, saveDirectorySet } from "./directory-set.ts";
import { assertReplaceable, fileStem, freePath, savePicture } from "./output.ts";

type ViewOptions = Pick<OpenOptions, "theme" | "device" | "displayMode" | "host" | "locale" | "timeZone" | "scale">;

export interface ScreenshotFlags extends AppFlags, ViewOptions {
  out?: string;
  scenario?: string;
  directory?: boolean;
}

function chosenShot(session: AppSession, tool?: string, args?: Arguments, scenarioName?: string): Shot | undefined {
  if (scenarioName === undefined) return tool === undefined ? undefined : { name: tool, tool, arguments: args };
  const scenario = session.scenario(scenarioName);
  if (tool !== undefined && tool !== scenario.tool) {
    throw new UserError(`${scenario.file} is for the tool ${scenario.tool}, not ${tool}. Leave the tool's name out.`);
  }
  return scenario;
}

function scenarioAdvice(session: AppSession, tool: string): string {
  const saved = listScenarios(session.root).scenarios.find((scenario) => scenario.tool === tool);
  return saved ? `\nIt was given no arguments. To use saved ones, pass --scenario "${saved.name}".` : "";
}

export async function screenshot(
  tool: string | undefined,
  json: string | undefined,
  flags: ScreenshotFlags,
): Promise<void> {
  const { url, command, root, header, as, out, scenario, directory, ...view } = flags;
  if (!tool && !scenario && !directory)
    throw new UserError('Name a tool, or give --scenario or --directory. "mcp-app call" lists the tools.');
  if (scenario && json !== undefined)
    throw new UserError("A scenario has its own arguments. Give the JSON or --scenario, not both.");
  if (out && !directory) assertReplaceable(out);
  const args = await readObject(json, "the arguments");
  const session = await startSession(flags);
  try {
    const chosen = chosenShot(session, tool, args, scenario);
    const folder = (): string => out ?? freePath("screenshots");
    if (!chosen)
      return await saveDefaultSet(session, session.served !== undefined || root !== undefined, view, folder());
    if (directory) return await saveDirectorySet(session, [{ ...chosen, ...view }], folder());
    const { png, failure } = await capture(session, { ...chosen, ...view });
    savePicture(out ?? freePath(fileStem(chosen.name), ".png"), png);
    if (failure !== undefined) {
      const advice = chosen.arguments ? "" : scenarioAdvice(session, chosen.tool);
      throw new UserError(`${chosen.tool} answered with an error, which the picture shows: ${failure}${advice}`);
    }
  } finally {
    await session.close();
  }
}
