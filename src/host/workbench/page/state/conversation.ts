import type { McpUiDisplayMode } from "@modelcontextprotocol/ext-apps";
import { computed, signal } from "@preact/signals";
import type { Finding } from "../../../../rules/finding.ts";
import { resourceUriOf } from "../../../../rules/tool-rules.ts";
import { validateSurface } from "../../../../rules/validate.ts";
import type { CallPlan } from "../../../browser/hosted-call.ts";
import { status, tools } from "./server.ts";
import { chosenDisplayMode } from "./settings.ts";
import { Turn } from "./turn.ts";

export const turns = signal<Turn[]>([]);

const connected = computed(() => turns.value.filter(({ record }) => record.value.phase === "connected"));

/** The widget that the display control and the list of widget tools refer to: one that is not inline, or the newest. */
export const frontTurn = computed(
  () => connected.value.findLast(({ record }) => record.value.displayMode !== "inline") ?? connected.value.at(-1),
);

/** Mistakes in what the server declares, and what went wrong in the calls on screen. */
export const problems = computed((): Finding[] => {
  const records = turns.value.map(({ record }) => record.value).reverse();
  const declared =
    status.value?.findings ??
    validateSurface({
      tools: tools.value,
      resources: [],
      contents: [
        // A widget that doesn't exist is found when it is read.
        ...tools.value.flatMap((tool) => resourceUriOf(tool) ?? []).map((uri) => ({ uri })),
        ...records.flatMap(({ widget }) => (widget ? { uri: widget.uri, _meta: { ui: widget.meta } } : [])),
      ],
    });
  const all = [...records.flatMap((record) => record.problems), ...declared];
  return [...new Map(all.map((problem) => [problem.subject.name + problem.cause, problem])).values()];
});

export function addTurn(plan: Omit<CallPlan, "displayMode">, source?: string): void {
  for (const turn of turns.value) turn.call?.view?.setDisplayMode("inline");
  turns.value = [...turns.value, new Turn({ ...plan, displayMode: chosenDisplayMode.value }, source)];
}

export async function removeTurns(removed: Turn[]): Promise<void> {
  await Promise.all(removed.flatMap(({ call }) => [call?.cancel(), call?.teardown()]));
  turns.value = turns.value.filter((turn) => !removed.includes(turn));
}

export function chooseDisplayMode(mode: McpUiDisplayMode): void {
  chosenDisplayMode.value = mode === "inline" ? undefined : mode;
  frontTurn.value?.call?.view?.setDisplayMode(mode);
}
