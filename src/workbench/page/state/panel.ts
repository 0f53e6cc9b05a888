import { signal } from "@preact/signals";
import { initialParams } from "./url-state.ts";

export const PANELS = { model: "Model", log: "Log", console: "Console", problems: "Problems" } as const;
export type PanelName = keyof typeof PANELS;

export const panel = signal(
  (Object.keys(PANELS).find((name) => name === initialParams.get("panel")) ?? "model") as PanelName,
);
/** In a narrow window the panels lie under the conversation, and start folded to leave the widget its room. */
export const isPanelOpen = signal(initialParams.has("panel"));

export function showPanel(name: PanelName): void {
  panel.value = name;
  isPanelOpen.value = true;
}
