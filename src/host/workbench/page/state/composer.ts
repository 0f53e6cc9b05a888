import type { Tool } from "@modelcontextprotocol/client";
import { batch, computed, signal } from "@preact/signals";
import { isRecord } from "../../../../rules/shape.ts";
import { isVisibleTo, resourceUriOf } from "../../../../rules/tool-rules.ts";
import type { CallPlan } from "../../../browser/hosted-call.ts";
import type { Arguments } from "../../../record.ts";
import type { Scenario } from "../../../scenario.ts";
import { isReadOnly, runsByItself } from "../../../tools.ts";
import { defaultArguments } from "../form/schema.ts";
import { opened } from "./address.ts";
import { addTurn, frontTurn } from "./conversation.ts";
import { scenarioList } from "./scenarios.ts";
import { findTool, tools } from "./server.ts";

export interface Selection {
  name: string;
  /** Whether a widget provides the tool, and not the server. */
  ofWidget?: boolean;
}

export const selection = signal<Selection | undefined>();
/** The scenario that filled the form, until the form is edited. */
export const openScenario = signal<Scenario | undefined>();
export const playback = signal<CallPlan["playback"]>();
const drafts = signal(new Map<string, Arguments>());

export const draftKey = computed(() => `${selection.value?.ofWidget ? "widget" : "server"} ${selection.value?.name}`);

export const selectedTool = computed((): Tool | undefined => {
  const { name, ofWidget } = selection.value ?? {};
  return ofWidget ? frontTurn.value?.record.value.appTools.find((tool) => tool.name === name) : findTool(name);
});

const scenariosOfTool = computed(() =>
  selection.value?.ofWidget ? [] : scenarioList.value.scenarios.filter(({ tool }) => tool === selection.value?.name),
);

/** A tool that needs arguments starts with those of its first scenario, so that it is one click from running. */
const startingArguments = computed(() => {
  const schema = selectedTool.value?.inputSchema;
  return (schema?.required?.length && scenariosOfTool.value[0]?.arguments) || defaultArguments(schema);
});

export const draft = computed(() => drafts.value.get(draftKey.value) ?? startingArguments.value);

function isUntouched(): boolean {
  return JSON.stringify(draft.value) === JSON.stringify(startingArguments.value);
}

export function select(next: Selection): void {
  selection.value = next;
  openScenario.value = undefined;
}

export function edit(args: Arguments): void {
  drafts.value = new Map(drafts.value).set(draftKey.value, args);
  openScenario.value = undefined;
}

export function run(): void {
  const tool = selectedTool.value;
  if (!tool) return;
  const { result, file } = openScenario.value ?? {};
  if (selection.value?.ofWidget) void frontTurn.value?.callAppTool(tool.name, draft.value);
  else addTurn({ tool, arguments: draft.value, result, playback: playback.value }, result && file);
}

function fill(scenario: Scenario): void {
  batch(() => {
    select({ name: scenario.tool });
    edit(scenario.arguments);
    openScenario.value = scenario;
  });
}

/** Fills the form, and plays the scenario if that can change nothing on the server. */
export function playScenario(scenario: Scenario): void {
  fill(scenario);
  if (selectedTool.value && (scenario.result || isReadOnly(selectedTool.value))) run();
}

function bestFirstTool(): Tool | undefined {
  const appeal = (tool: Tool): number =>
    (resourceUriOf(tool) ? 4 : 0) + (isVisibleTo(tool, "model") ? 2 : 0) + (runsByItself(tool) ? 1 : 0);
  return tools.value.toSorted((a, b) => appeal(b) - appeal(a))[0];
}

function linkedArguments(): Arguments | undefined {
  try {
    const args: unknown = JSON.parse(opened.get("args") ?? "");
    return isRecord(args) ? args : undefined;
  } catch {
    return undefined;
  }
}

/**
 * Selects what the address names, or else the tool that shows most. It runs only if it is read-only and needs no
 * arguments, and never with arguments from the address, which anyone could have written. A fixed result runs nothing.
 */
export function showFirstSight(): void {
  const linkedTool = findTool(opened.get("tool"));
  const tool = linkedTool ?? bestFirstTool();
  if (!tool) return;
  select({ name: tool.name });
  const linked = scenarioList.value.scenarios.find(({ name }) => name === opened.get("scenario"));
  const standIn = linkedTool || runsByItself(tool) ? undefined : scenariosOfTool.value.find(({ result }) => result);
  const scenario = linked && findTool(linked.tool) ? linked : standIn;
  const args = linkedTool && linkedArguments();
  if (scenario) fill(scenario);
  else if (args) edit(args);
  const isHarmless = selectedTool.value && runsByItself(selectedTool.value) && (scenario || isUntouched());
  if (scenario?.result || isHarmless) run();
}

export function composerForAddress(): Record<string, string | undefined> {
  if (openScenario.value) return { scenario: openScenario.value.name };
  if (selection.value?.ofWidget) return {};
  return { tool: selection.value?.name, args: isUntouched() ? undefined : JSON.stringify(draft.value) };
}
