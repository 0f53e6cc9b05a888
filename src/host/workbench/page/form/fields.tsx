import type { ComponentChildren, VNode } from "preact";
import { useId } from "preact/hooks";
import { isRecord } from "../../../../rules/shape.ts";
import { ChoiceInput, ChoiceList, type InputProps, JsonInput, NumberInput, TextInput } from "./inputs.tsx";
import { choicesOf, initialValue, type Schema, unwrap } from "./schema.ts";
import { type FieldErrors, placeOf } from "./validate.ts";

interface ValueProps {
  schema: Schema;
  root: Schema;
  place: string;
  errors: FieldErrors;
  value: unknown;
  onChange(value: unknown): void;
}

interface FieldProps extends ValueProps {
  label: string;
  isRequired: boolean;
  onRemove?(): void;
}

const BOOLEANS = [true, false].map((value) => ({ value, label: String(value) }));

/** One field for each property of an object. */
export function Properties({ schema, value, onChange, place, root, errors }: ValueProps): VNode {
  const object = isRecord(value) ? value : {};
  function set(name: string, next: unknown): void {
    const entries = Object.entries({ ...object, [name]: next });
    onChange(Object.fromEntries(entries.filter(([, item]) => item !== undefined)));
  }
  return (
    <>
      {Object.entries(schema.properties ?? {}).map(([name, property]) => (
        <Field
          key={name}
          root={root}
          errors={errors}
          label={(isRecord(property) && property.title) || name}
          schema={unwrap(property, root)}
          place={placeOf(place, name)}
          isRequired={schema.required?.includes(name) ?? false}
          value={Object.hasOwn(object, name) ? object[name] : undefined}
          onChange={(next) => set(name, next)}
        />
      ))}
    </>
  );
}

function Items({ schema, value, onChange, place, label, root, errors }: FieldProps): VNode {
  const items: unknown[] = Array.isArray(value) ? value : [];
  const itemSchema = unwrap(schema.items, root);
  const choices = choicesOf(itemSchema);
  // A list has no gaps, so an emptied item becomes the nearest thing to nothing.
  const blank = itemSchema.type === "string" ? "" : null;
  if (choices) return <ChoiceList choices={choices} value={value} onChange={onChange} />;
  return (
    <>
      {items.map((item, index) => (
        <Field
          key={placeOf(place, index)}
          {...{ root, errors, schema: itemSchema, value: item, place: placeOf(place, index), isRequired: true }}
          label={`${label} ${index + 1}`}
          onChange={(next) => onChange(items.with(index, next ?? blank))}
          onRemove={() => onChange(items.toSpliced(index, 1))}
        />
      ))}
      <button
        type="button"
        class="link"
        onClick={() => onChange([...items, initialValue(itemSchema, root, true) ?? blank])}
      >
        Add to {label}
      </button>
    </>
  );
}

function Control({ schema, ...input }: InputProps & { schema: Schema }): VNode {
  const choices = choicesOf(schema) ?? (schema.type === "boolean" ? BOOLEANS : undefined);
  if (choices) return <ChoiceInput {...input} choices={choices} />;
  if (schema.type === "string") return <TextInput {...input} schema={schema} />;
  return schema.type === "number" || schema.type === "integer" ? <NumberInput {...input} /> : <JsonInput {...input} />;
}

function groupContent(props: FieldProps): ComponentChildren {
  const { schema, value, onChange, root, label } = props;
  if (schema.type === "array" && isRecord(schema.items) && !schema.prefixItems) return <Items {...props} />;
  if (schema.type !== "object" || Object.keys(schema.properties ?? {}).length === 0) return undefined;
  // An object opens only when asked for, which also ends a schema that refers to itself.
  if (isRecord(value)) return <Properties {...props} />;
  return (
    <button type="button" class="link" onClick={() => onChange(initialValue(schema, root, true))}>
      Set {label}
    </button>
  );
}

function Field(props: FieldProps): VNode {
  const { schema, label, isRequired, value, onChange } = props;
  const id = useId();
  const error = props.errors.get(props.place);
  const group = groupContent(props);
  const onRemove =
    props.onRemove ?? (group && !isRequired && value !== undefined ? () => onChange(undefined) : undefined);
  const aria = { id, "aria-describedby": `${id}-notes`, "aria-invalid": Boolean(error), "aria-required": isRequired };
  const corner = onRemove ? (
    <button type="button" class="link corner" aria-label={`Remove ${label}`} onClick={onRemove}>
      Remove
    </button>
  ) : (
    isRequired && <span class="corner">required</span>
  );
  const notes = (
    <div id={`${id}-notes`} class="notes">
      {error && <p class="error-text">{error}</p>}
      {schema.description && <p class="hint">{schema.description}</p>}
    </div>
  );
  return group ? (
    <div class="field">
      <fieldset aria-describedby={`${id}-notes`}>
        <legend>{label}</legend>
        {notes}
        <div class="nested">{group}</div>
      </fieldset>
      {corner}
    </div>
  ) : (
    <div class="field">
      <label for={id}>{label}</label>
      <Control schema={schema} value={value} onChange={onChange} aria={aria} />
      {corner}
      {notes}
    </div>
  );
}
