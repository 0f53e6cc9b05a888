import type { VNode } from "preact";
import { type FieldErrors, placeLabel } from "./validate.ts";

const MOST_LISTED = 3;

/** Stands beside the button that sends a form, since a field's own message may be scrolled out of view. */
export function ErrorList({ errors }: { errors: FieldErrors }): VNode {
  const lines = [...errors].map(([place, message]) => `${placeLabel(place) || "Arguments"}: ${message}`);
  if (lines.length > MOST_LISTED + 1)
    lines.splice(MOST_LISTED, lines.length, `And ${lines.length - MOST_LISTED} more.`);
  return (
    <div class="error-text" role="alert">
      {lines.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}
