import { signal } from "@preact/signals";
import type { Scenario, ScenarioList } from "../../../host/scenarios/scenario.ts";
import { BASE_PATH } from "../../server/status.ts";
import { status } from "./server.ts";

const ADDRESS = `${BASE_PATH}/scenarios`;

export const scenarioList = signal<ScenarioList>({ scenarios: [], errors: [] });

export async function loadScenarios(): Promise<void> {
  if (!status.peek()?.hasScenarios) return;
  // A lost connection has a banner of its own, and the last list stays.
  const response = await fetch(ADDRESS).catch(() => undefined);
  if (response?.ok) scenarioList.value = await response.json();
}

export async function saveScenario(scenario: Omit<Scenario, "file">): Promise<void> {
  const headers = { "content-type": "application/json" };
  const response = await fetch(ADDRESS, { method: "POST", headers, body: JSON.stringify(scenario) }).catch(() => {
    throw new Error("Nothing was saved, as the connection to mcp-app is lost. Start it again, then press Save.");
  });
  if (!response.ok) throw new Error(await response.text());
  await loadScenarios();
}
