import type { VNode } from "preact";
import { useState } from "preact/hooks";
import { type Schema, switchedValue } from "./schema.ts";
import type { FieldErrors } from "./validate.ts";
import { findVariant, markVariant, variantLabels, variantsOf } from "./variants.ts";

export interface ValueProps {
  schema: unknown;
  root: Schema;
  place: string;
  errors: FieldErrors;
  value: unknown;
  onChange(value: unknown): void;
}

interface ShownVariant {
  /** For a value that fits none, a schema without a type, which is edited as JSON. */
  variant: Schema;
  /** Picks another variant, if there are several. */
  menu?: VNode;
  description?: string;
  fitsNone: boolean;
  onChange(value: unknown): void;
}

/** The variant of its schema that a field shows. */
export function useVariant({ schema, root, value, onChange }: ValueProps, label: string): ShownVariant {
  const [picked, setPicked] = useState<number>();
  const variants = variantsOf(schema, root);
  const index = findVariant(variants, value, root, picked);

  function change(next: unknown, variantIndex = index): void {
    setPicked(variantIndex);
    onChange(markVariant(next, variantIndex));
  }

  function pick(next: number): void {
    change(switchedValue(value, variants[next] ?? {}, root), next);
  }

  const menu = variants.length > 1 && (
    <select aria-label={`Type of ${label}`} value={index} onChange={(event) => pick(Number(event.currentTarget.value))}>
      {index < 0 && <option value={-1}>other</option>}
      {variantLabels(variants, root).map((text, option) => (
        <option key={text} value={option}>
          {text}
        </option>
      ))}
    </select>
  );
  const description = (schema as Schema | undefined)?.description ?? (variants[index] ?? variants[0])?.description;
  return {
    variant: variants[index] ?? {},
    menu: menu || undefined,
    description,
    fitsNone: index < 0,
    onChange: change,
  };
}
