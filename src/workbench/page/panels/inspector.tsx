import type { VNode } from "preact";
import { problems } from "../state/conversation.ts";
import { consoleLines } from "../state/log.ts";
import { isPanelOpen, PANELS, type PanelName, panel, showPanel } from "../state/panel.ts";
import { ConsolePanel } from "./console.tsx";
import { LogPanel } from "./log.tsx";
import { ModelPanel } from "./model.tsx";
import { ProblemsPanel } from "./problems.tsx";

const VIEWS = { model: ModelPanel, log: LogPanel, console: ConsolePanel, problems: ProblemsPanel };
const NAMES = Object.keys(PANELS) as PanelName[];

function moveFocus({ key }: KeyboardEvent): void {
  const at = NAMES.indexOf(panel.value);
  const index = { ArrowLeft: at - 1, ArrowRight: (at + 1) % NAMES.length, Home: 0, End: -1 }[key];
  const name = index === undefined ? undefined : NAMES.at(index);
  if (!name) return;
  showPanel(name);
  document.getElementById(`tab-${name}`)?.focus();
}

export function Inspector(): VNode {
  const View = VIEWS[panel.value];
  const counts: Partial<Record<PanelName, number>> = {
    console: consoleLines.entries.value.length,
    problems: problems.value.length,
  };
  return (
    <aside class={isPanelOpen.value ? "inspector" : "inspector is-folded"} aria-label="Details">
      <div class="tab-bar">
        <div role="tablist" aria-label="Details">
          {NAMES.map((name) => (
            <button
              key={name}
              id={`tab-${name}`}
              type="button"
              role="tab"
              aria-selected={panel.value === name}
              aria-controls="panel"
              tabIndex={panel.value === name ? 0 : -1}
              onClick={() => showPanel(name)}
              onKeyDown={moveFocus}
            >
              {PANELS[name]} {Boolean(counts[name]) && <span class={`count ${name}`}>{counts[name]}</span>}
            </button>
          ))}
        </div>
        <button
          type="button"
          class="quiet fold"
          aria-expanded={isPanelOpen.value}
          onClick={() => {
            isPanelOpen.value = !isPanelOpen.value;
          }}
        >
          {isPanelOpen.value ? "Hide details" : "Show details"}
        </button>
      </div>
      <div
        key={panel.value}
        id="panel"
        class="panel"
        role="tabpanel"
        aria-labelledby={`tab-${panel.value}`}
        // biome-ignore lint/a11y/noNoninteractiveTabindex: a panel that scrolls must be reachable by keyboard
        tabIndex={0}
      >
        <View />
      </div>
    </aside>
  );
}
