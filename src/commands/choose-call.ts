import type { Arguments } from "../host/call/record.ts";
import type { OpenOptions } from "../host/headless/headless.ts";
import { listScenarios } from "../host/scenarios/scenario-files.ts";
import type { AppSession } from "../session/app-session.ts";
import { UserError } from "../support/user-error.ts";
import { readObject } from "./call/arguments.ts";
import type { AppFlags } from "./start-session.ts";

type ViewOptions = Pick<
  OpenOptions,
  "theme" | "device" | "displayMode" | "host" | "locale" | "timeZone" | "scale" | "timeout"
>;

/** The flags that `withViewOptions` adds. */
export interface ViewFlags extends AppFlags, ViewOptions {
  scenario?: string;
}

/** `name` is the scenario's, or else the tool's. */
export type NamedCall = OpenOptions & { name: string };

export function viewOptions(flags: ViewFlags): ViewOptions {
  const { theme, device, displayMode, host, locale, timeZone, scale, timeout } = flags;
  return { theme, device, displayMode, host, locale, timeZone, scale, timeout };
}

export async function readArguments(json: string | undefined, flags: ViewFlags): Promise<Arguments | undefined> {
  if (flags.scenario && json !== undefined)
    throw new UserError("A scenario has its own arguments. Give the JSON or --scenario, not both.");
  return readObject(json, "the arguments");
}

/** The scenario or the tool that a command line names. */
export function chooseCall(
  session: AppSession,
  tool: string | undefined,
  args: Arguments | undefined,
  flags: ViewFlags,
): NamedCall {
  if (flags.scenario) {
    const scenario = session.scenario(flags.scenario);
    if (tool === undefined || tool === scenario.tool) return { ...scenario, ...viewOptions(flags) };
    throw new UserError(`${scenario.file} is for the tool ${scenario.tool}, not ${tool}. Leave the tool's name out.`);
  }
  if (!tool) throw new UserError('Name a tool, or give --scenario. "mcp-app call" lists the tools.');
  return { name: tool, tool, arguments: args, ...viewOptions(flags) };
}

/** For a call that failed. Undefined if it had arguments, or its tool has no scenario. */
export function scenarioAdvice(session: AppSession, call: NamedCall): string | undefined {
  const saved = listScenarios(session.root).scenarios.find(({ tool }) => tool === call.tool);
  if (!saved || call.arguments) return undefined;
  return `It was given no arguments. To use saved ones, pass --scenario "${saved.name}".`;
}
