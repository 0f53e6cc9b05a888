import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { pretty } from "../format.ts";
import type { Choice, Schema } from "./schema.ts";

export interface InputProps {
  value: unknown;
  onChange(value: unknown): void;
  /** Ties the control to its label, hint and error. */
  aria: { id: string; "aria-describedby": string; "aria-invalid": boolean; "aria-required": boolean };
}

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Keeps what was typed for as long as it means the value, so that "1." or half-written JSON isn't rewritten. */
function useTyped({ value, onChange }: InputProps, parse: (text: string) => unknown) {
  const [typed, setTyped] = useState("");
  const meaning = (text: string): unknown => (text.trim() === "" ? undefined : parse(text));
  return {
    value: isSame(meaning(typed) ?? null, value ?? null) ? typed : pretty(value),
    onInput({ currentTarget }: { currentTarget: { value: string } }): void {
      setTyped(currentTarget.value);
      onChange(meaning(currentTarget.value));
    },
  };
}

export function NumberInput(props: InputProps): VNode {
  const typed = useTyped(props, (text) => (Number.isFinite(Number(text)) ? Number(text) : text));
  return <input type="text" inputMode="decimal" autocomplete="off" {...props.aria} {...typed} />;
}

/** For a value of any shape. What isn't JSON counts as a string. */
export function JsonInput(props: InputProps): VNode {
  const typed = useTyped(props, (text) => {
    try {
      return JSON.parse(text);
    } catch {
      return text;
    }
  });
  return <textarea class="mono" rows={2} placeholder="JSON" spellcheck={false} {...props.aria} {...typed} />;
}

export function TextInput({ value, onChange, aria, schema }: InputProps & { schema: Schema }): VNode {
  return (
    <textarea
      class="one-line"
      rows={1}
      placeholder={schema.examples?.[0] ?? schema.format}
      spellcheck={false}
      {...aria}
      value={typeof value === "string" ? value : pretty(value ?? undefined)}
      onInput={({ currentTarget }) => onChange(currentTarget.value || undefined)}
      onKeyDown={(event) => {
        // As in a chat, Enter sends and Shift+Enter starts a new line.
        if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
        event.preventDefault();
        event.currentTarget.form?.requestSubmit();
      }}
    />
  );
}

export function ChoiceInput({ value, onChange, aria, choices }: InputProps & { choices: Choice[] }): VNode {
  const chosen = choices.findIndex((choice) => isSame(choice.value, value));
  return (
    <select {...aria} value={chosen} onChange={(event) => onChange(choices[Number(event.currentTarget.value)]?.value)}>
      <option value={-1}>{chosen < 0 && value !== undefined ? pretty(value) : "Not set"}</option>
      {choices.map(({ label }, index) => (
        <option key={label} value={index}>
          {label}
        </option>
      ))}
    </select>
  );
}

export function ChoiceList({ value, onChange, choices }: Omit<InputProps, "aria"> & { choices: Choice[] }): VNode {
  const has = (choice: Choice): boolean => Array.isArray(value) && value.some((item) => isSame(item, choice.value));
  const toggle = (toggled: Choice): void =>
    onChange(choices.filter((choice) => has(choice) !== (choice === toggled)).map((choice) => choice.value));
  return (
    <div class="choices">
      {choices.map((choice) => (
        <label key={choice.label} class="check">
          <input type="checkbox" checked={has(choice)} onChange={() => toggle(choice)} />
          {choice.label}
        </label>
      ))}
    </div>
  );
}
