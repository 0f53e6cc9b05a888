import type { VNode } from "preact";
import { type FieldErrors, pathLabel } from "./validate.ts";

const MAX_LISTED = 3;

/** Shown beside the button that sends a form, since a field's own message may be scrolled out of view. */
export function ErrorList({ errors }: { errors: FieldErrors }): VNode {
  const lines = [...errors].map(([place, message]) => `${pathLabel(place) || "Arguments"}: ${message}`);
  if (lines.length > MAX_LISTED + 1) lines.splice(MAX_LISTED, lines.length, `And ${lines.length - MAX_LISTED} more.`);
  return (
    <div class="error-text" role="alert">
      {lines.map((line) => (
        <p key={line}>{line}</p>
      ))}
    </div>
  );
}
