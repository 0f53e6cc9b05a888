import type { Tool } from "@modelcontextprotocol/client";
import { suggest } from "../../diagnostics/suggest.ts";
import { askModel } from "../../host/model/ask.ts";
import { chooseModel, type Model } from "../../host/model/choose.ts";
import type { ModelReply, ModelRequest } from "../../host/model/messages.ts";
import { modelView } from "../../host/model/model-view.ts";
import type { Scenario } from "../../host/scenarios/scenario.ts";
import { listScenarios, readScenario } from "../../host/scenarios/scenario-files.ts";
import { DEFAULT_SETTINGS } from "../../host/settings/settings.ts";
import { printable } from "../../support/printable.ts";
import { messageOf, UserError } from "../../support/user-error.ts";
import { type AppFlags, startSession } from "../start-session.ts";
import { createGrader, type Run } from "./grade.ts";
import { type EvalReport, formatScore, formatSummary } from "./report.ts";

export interface EvalFlags extends AppFlags {
  model?: string;
  runs: number;
  threshold: number;
  json?: boolean;
}

const DEFAULT_TIMEOUT_MS = 120_000;
/** So that 1 always means a score under the threshold. */
const EXIT_NO_SCORE = 2;

function chooseScenarios(root: string, names: string[]): Scenario[] {
  if (names.length > 0) return names.map((name) => readScenario(root, name));
  const { scenarios, errors } = listScenarios(root);
  if (errors.length > 0) throw new UserError(errors.map(({ message }) => message).join("\n"));
  const prompted = scenarios.filter(({ prompt }) => prompt !== undefined);
  if (prompted.length > 0) return prompted;
  const example = '{ "version": 1, "prompt": "Find Ada", "tool": "NAME", "arguments": {} }';
  throw new UserError(`No scenario in ${root} has a prompt. Add one to a file in scenarios/: ${example}`);
}

function prepare({ name, file, prompt, tool: toolName, arguments: wanted }: Scenario, tools: Tool[]) {
  if (prompt === undefined) throw new UserError(`${file} has no "prompt". Add what a user would say.`);
  const tool = tools.find((listed) => listed.name === toolName);
  const names = tools.map((listed) => listed.name);
  if (!tool) throw new UserError(`${file}: the model is shown no tool "${toolName}". ${suggest(toolName, names)}`);
  try {
    return { name, prompt, tool: toolName, grade: createGrader(tool, wanted) };
  } catch (error) {
    throw new UserError(`${file}: the input schema of ${toolName} can't be used. ${messageOf(error)}`);
  }
}

/** All that is needed of the server, which is stopped before the model is asked. */
async function readApp(flags: EvalFlags) {
  const session = await startSession(flags, { needsWidgets: false });
  try {
    const tools = modelView(DEFAULT_SETTINGS).tools(await session.tools());
    return { root: session.root, tools, systemPrompt: (await session.connection.client()).getInstructions() };
  } finally {
    await session.close();
  }
}

function ask(model: Model, request: ModelRequest, timeout = DEFAULT_TIMEOUT_MS): Promise<ModelReply> {
  const signal = AbortSignal.timeout(timeout);
  return askModel(model, request, { signal }).catch((error) => {
    if (!signal.aborted) throw error;
    throw new UserError(`${model.name} gave no whole reply in ${timeout / 1000} s. Allow more with --timeout.`);
  });
}

async function score(names: string[], flags: EvalFlags): Promise<EvalReport> {
  const choice = chooseModel(flags.model);
  if (!choice.model) throw new UserError(choice.unavailableReason);
  const { root, tools, systemPrompt } = await readApp(flags);
  // Every mistake in a file is found before anything is paid for.
  const prepared = chooseScenarios(root, names).map((scenario) => prepare(scenario, tools));
  const { threshold } = flags;
  const tokens = { input: 0, output: 0 };
  const scenarios: EvalReport["scenarios"] = [];
  for (const { grade, ...scenario } of prepared) {
    const messages: ModelRequest["messages"] = [{ role: "user", content: { type: "text", text: scenario.prompt } }];
    const runs: Run[] = [];
    while (runs.length < flags.runs) {
      const reply = await ask(choice.model, { systemPrompt, tools, messages }, flags.timeout);
      tokens.input += reply.tokens.input ?? 0;
      tokens.output += reply.tokens.output ?? 0;
      runs.push(grade(reply));
    }
    const rate = runs.filter((run) => run.passed).length / runs.length;
    const scored = { ...scenario, rate, passed: rate >= threshold, runs };
    scenarios.push(scored);
    if (!flags.json) console.log(formatScore(scored));
  }
  return { model: choice.model.name, threshold, passed: scenarios.every(({ passed }) => passed), tokens, scenarios };
}

/** Asks the model each scenario's prompt, and counts how often it chooses that scenario's call. No tool is run. */
export async function evaluate(names: string[], flags: EvalFlags): Promise<void> {
  const report = await score(names, flags).catch((error) => {
    throw error instanceof UserError ? new UserError(printable(error.message), EXIT_NO_SCORE) : error;
  });
  console.log(flags.json ? JSON.stringify(report, null, 2) : formatSummary(report));
  if (!report.passed) process.exitCode = 1;
}
