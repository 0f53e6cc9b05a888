import { signal } from "@preact/signals";
import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { messageOf } from "../../support/user-error.ts";
import { Modal } from "./controls.tsx";
import { ownResult } from "./format.ts";
import { promptOf } from "./state/conversation.ts";
import { saveScenario, scenarioList } from "./state/scenarios.ts";
import type { Turn } from "./state/turn.ts";

/** Leaves room for a number within the 80 characters of a name. */
const MAX_SUGGESTED_LENGTH = 70;

export const turnToSave = signal<Turn | undefined>();

function close(): void {
  turnToSave.value = undefined;
}

function freeName(tool: string): string {
  const words = tool.match(/[\p{L}\p{N}]+/gu) ?? ["scenario"];
  const base = words.join("-").slice(0, MAX_SUGGESTED_LENGTH);
  const { scenarios, errors } = scenarioList.value;
  const taken = [...scenarios, ...errors].map(({ file }) => file.toLowerCase());
  let name = base;
  for (let number = 2; taken.includes(`scenarios/${name.toLowerCase()}.json`); number++) name = `${base}-${number}`;
  return name;
}

function SaveForm({ turn }: { turn: Turn }): VNode {
  const { plan, record } = turn;
  const [error, setError] = useState("");
  const { result } = record.value;

  function save(form: HTMLFormElement): void {
    const data = new FormData(form);
    const text = (name: string): string => String(data.get(name)).trim();
    saveScenario({
      name: text("name"),
      description: text("description") || undefined,
      prompt: text("prompt") || undefined,
      tool: plan.tool.name,
      arguments: plan.arguments,
      result: result && data.has("fixed") ? ownResult(result) : undefined,
      steps: turn.scenario?.steps,
    }).then(close, (failure) => setError(messageOf(failure)));
  }

  return (
    <Modal title="Save as a scenario" onDismiss={close} onSubmit={save}>
      <p class="hint">A JSON file in scenarios/, to reopen here and to use in checks, screenshots and tests.</p>
      <label class="field">
        Name
        <input type="text" name="name" autocomplete="off" defaultValue={freeName(plan.tool.name)} />
      </label>
      <label class="field">
        Description (optional)
        <input type="text" name="description" autocomplete="off" />
      </label>
      <label class="field">
        Prompt for mcp-app eval (optional)
        <textarea name="prompt" rows={1} defaultValue={promptOf(turn)} />
      </label>
      <label class="check">
        <input type="checkbox" name="fixed" disabled={!result} />
        Keep this result, so that the scenario calls no tool
      </label>
      <p class="error-text" role="alert">
        {error}
      </p>
      <div class="buttons">
        <button type="button" onClick={close}>
          Cancel
        </button>
        <button type="submit" class="primary">
          Save
        </button>
      </div>
    </Modal>
  );
}

export function SaveDialog(): VNode | null {
  return turnToSave.value ? <SaveForm turn={turnToSave.value} /> : null;
}
