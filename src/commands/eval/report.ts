import colors from "picocolors";
import type { Tokens } from "../../host/model/messages.ts";
import { printable } from "../../support/printable.ts";
import type { Run } from "./grade.ts";

export interface ScenarioScore {
  name: string;
  prompt: string;
  tool: string;
  /** The share of its runs that passed, from 0 to 1. */
  rate: number;
  passed: boolean;
  runs: Run[];
}

/** What `--json` prints. */
export interface EvalReport {
  model: string;
  threshold: number;
  passed: boolean;
  tokens: Required<Tokens>;
  scenarios: ScenarioScore[];
}

export function formatScore({ name, prompt, tool, passed, runs }: ScenarioScore): string {
  const reasons = runs.flatMap(({ reason }) => reason ?? []);
  const verdict = passed ? colors.green("pass") : colors.red("fail");
  const heading = `${runs.length - reasons.length}/${runs.length}  ${name}: ${JSON.stringify(prompt)} → ${tool}`;
  const misses = [...new Set(reasons)].map(
    (reason) => `      ${reasons.filter((other) => other === reason).length}× ${printable(reason)}`,
  );
  return [`${verdict}  ${printable(heading)}`, ...misses].join("\n");
}

export function formatSummary({ model, threshold, tokens, scenarios }: EvalReport): string {
  const passed = scenarios.filter((score) => score.passed).length;
  const [input, output] = [tokens.input, tokens.output].map((count) => count.toLocaleString("en-US"));
  const share = `${Math.round(threshold * 100)}%`;
  return `\n${passed} of ${scenarios.length} reached ${share} with ${model}. Tokens: ${input} in, ${output} out.`;
}
