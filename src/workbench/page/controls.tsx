import type { ComponentChildren, VNode } from "preact";
import { useId, useLayoutEffect, useRef } from "preact/hooks";

interface ChoiceProps<Value extends string> {
  label: string;
  value: Value;
  options: Partial<Record<Value, string>>;
  /** The options that can be chosen now. By default, all. */
  available?: Value[];
  onChange(value: Value): void;
}

/** A click handler that ignores the second click of a double click. */
export function onSingleClick(act: (event: MouseEvent) => unknown): (event: MouseEvent) => void {
  return (event) => {
    if (event.detail > 1) event.preventDefault();
    else act(event);
  };
}

const entriesOf = <Value extends string>(options: ChoiceProps<Value>["options"]) =>
  Object.entries(options) as [Value, string][];

/** Radio buttons, drawn as one switch. */
export function Segments<Value extends string>(props: ChoiceProps<Value>): VNode {
  const { label, value, options, available, onChange } = props;
  const name = useId();
  return (
    <fieldset class="control">
      <legend>{label}</legend>
      <div class="segments">
        {entriesOf(options).map(([option, text]) => (
          <label key={option}>
            <input
              type="radio"
              name={name}
              checked={option === value}
              disabled={available?.includes(option) === false}
              onChange={() => onChange(option)}
            />
            {text}
          </label>
        ))}
      </div>
    </fieldset>
  );
}

export function Select<Value extends string>(props: ChoiceProps<Value>): VNode {
  const id = useId();
  return (
    <div class="control">
      <label for={id}>{props.label}</label>
      <select id={id} value={props.value} onChange={(event) => props.onChange(event.currentTarget.value as Value)}>
        {entriesOf(props.options).map(([option, text]) => (
          <option key={option} value={option} disabled={props.available?.includes(option) === false}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

interface ModalProps {
  title: string;
  onDismiss(): void;
  onSubmit(form: HTMLFormElement): void;
  children: ComponentChildren;
}

/** A form in a modal dialog, which is open for as long as it is rendered. */
export function Modal({ title, onDismiss, onSubmit, children }: ModalProps): VNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const opener = document.activeElement;
    dialog.current?.showModal();
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }, []);
  return (
    <dialog ref={dialog} aria-labelledby={id} onClose={onDismiss}>
      <form
        noValidate
        onSubmit={(event) => {
          event.preventDefault();
          onSubmit(event.currentTarget);
        }}
      >
        <h2 id={id}>{title}</h2>
        {children}
      </form>
    </dialog>
  );
}
