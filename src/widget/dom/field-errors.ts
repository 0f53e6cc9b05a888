/** The server's sentence for each argument that it refused. */
export type FieldErrors = Record<string, string>;

/** The SDK words a refusal as "…: email: Enter an address., guests: Enter 1 to 12.", and a handler can do the same. */
export function readFieldErrors(text: string, fields: string[]): FieldErrors {
  const labels = [...text.matchAll(/(?:^|(?<=:) |, )([\w-]+)(?:\.[\w-]+)*:(?= )/g)];
  const ours = labels.filter(([, field = ""]) => fields.includes(field));
  const errors: FieldErrors = {};
  for (const [position, { 0: label, 1: field = "", index }] of ours.entries()) {
    errors[field] ??= text.slice(index + label.length, ours[position + 1]?.index).trim();
  }
  return errors;
}

const shown = new WeakMap<HTMLFormElement, FieldErrors>();

/**
 * Marks each named field, writes its error in the element that its `aria-errormessage` or `aria-describedby` names,
 * and focuses the first. An edit clears that field's error. The same errors again change nothing.
 */
export function showFieldErrors(form: HTMLFormElement, errors: FieldErrors): void {
  if (shown.get(form) === errors) return;
  shown.set(form, errors);
  const fields = [...form.querySelectorAll<HTMLInputElement>("[name]")];
  for (const field of fields) {
    mark(field, errors[field.name]);
    field.addEventListener("input", clearMark);
  }
  fields.find(({ name }) => errors[name])?.focus();
}

function mark(field: Element, error = ""): void {
  field.setAttribute("aria-invalid", String(error !== ""));
  const noteId = field.getAttribute("aria-errormessage") ?? field.getAttribute("aria-describedby");
  const note = noteId && document.getElementById(noteId);
  if (note) note.textContent = error;
}

function clearMark(this: Element): void {
  mark(this);
}
