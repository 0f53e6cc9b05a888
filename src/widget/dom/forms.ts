// A sandbox without allow-forms drops a submission before validation and the submit event. So the widget takes those
// steps itself, in every host, and keeps the browser from taking them a second time.
type Submitter = HTMLButtonElement | HTMLInputElement;

/** The inputs of which a form without a button may have only one, if Enter is to submit it. */
const TYPED_FIELD = /^(text|search|url|tel|email|password|date|month|week|time|datetime-local|number)$/;

function isSubmitter(node: unknown): node is Submitter {
  const isControl = node instanceof HTMLButtonElement || node instanceof HTMLInputElement;
  return isControl && ["submit", "image"].includes(node.type);
}

/** Runs `action` where the browser would run its own: after the page's last listener, unless one prevented it. */
function replaceDefault(event: Event, action: () => void): void {
  const dispatch = new AbortController();
  const { signal } = dispatch;
  function afterListeners(seen: Event): void {
    const isLast = event.cancelBubble || !event.bubbles || event.currentTarget === window;
    if (seen !== event || !isLast || !event.cancelable || event.defaultPrevented) return;
    event.preventDefault();
    action();
  }
  for (const node of event.composedPath()) node.addEventListener(event.type, afterListeners, { signal });
  setTimeout(() => dispatch.abort());
}

function submitsOnEnterAlone(form: HTMLFormElement): boolean {
  const controls = [...form.elements];
  const fields = controls.filter((control) => control instanceof HTMLInputElement && TYPED_FIELD.test(control.type));
  // Where there is a button, Enter clicks it.
  return fields.length === 1 && !controls.some(isSubmitter) && !form.querySelector("input[type=image]");
}

/** Enter also fires `change` for an edit. Returns a function that does so, in place of the event at the next blur. */
function trackEdits(): (field: HTMLInputElement) => void {
  let edited: EventTarget | undefined;
  let committed: EventTarget | undefined;
  function onInput(event: Event): void {
    [edited] = event.composedPath();
    committed = undefined;
  }
  function onChange(event: Event): void {
    if (event.isTrusted && event.target === committed) event.stopImmediatePropagation();
    edited = undefined;
  }
  addEventListener("input", onInput, true);
  addEventListener("change", onChange, true);
  return (field) => {
    if (field !== edited) return;
    field.dispatchEvent(new Event("change", { bubbles: true }));
    committed = field;
  };
}

/** Makes a click, Enter and `requestSubmit` validate a form and fire its submit event, whatever the sandbox allows. */
export function submitForms(): void {
  const { requestSubmit } = HTMLFormElement.prototype;
  const submitting = new WeakSet<HTMLFormElement>();

  /** Only the browser can send a form to a URL. The page has had its event, so it doesn't get this one. */
  function send(form: HTMLFormElement, submitter: Submitter | null): void {
    const root = form.getRootNode();
    const top = root === document ? window : root;
    const hide = (event: Event): void => event.stopImmediatePropagation();
    top.addEventListener("submit", hide, true);
    requestSubmit.call(form, submitter);
    top.removeEventListener("submit", hide, true);
  }

  function submit(form: HTMLFormElement, submitter: Submitter | null): void {
    if (!form.isConnected || submitting.has(form)) return;
    // Attributes, because a field named "action" or "method" hides the form's property.
    const setting = (name: string): string | null => submitter?.getAttribute(`form${name}`) ?? form.getAttribute(name);
    submitting.add(form);
    const isValid = setting("novalidate") !== null || form.reportValidity();
    const event = new SubmitEvent("submit", { bubbles: true, cancelable: true, submitter });
    const shouldSubmit = isValid && form.dispatchEvent(event);
    submitting.delete(form);
    if (!shouldSubmit) return;
    if (setting("method")?.toLowerCase() === "dialog")
      form.closest("dialog")?.close(submitter?.getAttribute("value") ?? undefined);
    // Without an action, the browser would only reload the widget.
    else if (/^[^#]/.test(setting("action") ?? "")) send(form, submitter);
  }

  HTMLFormElement.prototype.requestSubmit = function (submitter = null): void {
    if (submitter === null || (isSubmitter(submitter) && submitter.form === this)) submit(this, submitter);
    // The browser has the right error for it.
    else requestSubmit.call(this, submitter);
  };

  function onClick(event: MouseEvent): void {
    const button = event.composedPath().find(isSubmitter);
    const form = button?.form;
    if (form) replaceDefault(event, () => isSubmitter(button) && !button.disabled && submit(form, button));
  }

  const commitEdit = trackEdits();
  function onKeyPress(event: KeyboardEvent): void {
    const [field] = event.composedPath();
    if (event.key !== "Enter" || !(field instanceof HTMLInputElement) || !TYPED_FIELD.test(field.type)) return;
    const { form } = field;
    if (!form || !submitsOnEnterAlone(form)) return;
    replaceDefault(event, () => {
      commitEdit(field);
      submit(form, null);
    });
  }

  addEventListener("click", onClick, true);
  addEventListener("keypress", onKeyPress, true);
}
