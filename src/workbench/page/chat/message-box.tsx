import type { VNode } from "preact";
import { useRef, useState } from "preact/hooks";
import { onSingleClick } from "../controls.tsx";
import { type Approval, approvals } from "../state/chat/approvals.ts";
import { isAnswering, send, stop } from "../state/chat/chat.ts";
import { status } from "../state/server.ts";
import { LongText } from "./content.tsx";

function ApprovalView({ approval: { question, detail, answer } }: { approval: Approval }): VNode {
  return (
    <div class="approval">
      <p role="alert">{question}</p>
      <button type="button" onClick={onSingleClick(() => answer(false))}>
        Deny
      </button>
      <button type="button" class="primary" onClick={onSingleClick(() => answer(true))}>
        Allow
      </button>
      {detail && <LongText text={detail} isCode />}
    </div>
  );
}

function MessageForm({ model }: { model: string }): VNode {
  const [text, setText] = useState("");
  const field = useRef<HTMLTextAreaElement>(null);

  function submit(): void {
    field.current?.focus();
    if (isAnswering.value || !text.trim()) return;
    send(text.trim());
    setText("");
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    submit();
  }

  return (
    <div class="message-box">
      <textarea
        ref={field}
        rows={1}
        aria-label="Message"
        placeholder={`Message ${model}`}
        value={text}
        onInput={(event) => setText(event.currentTarget.value)}
        onKeyDown={onKeyDown}
      />
      <button type="button" onClick={onSingleClick(isAnswering.value ? stop : submit)}>
        {isAnswering.value ? "Stop" : "Send"}
      </button>
    </div>
  );
}

/** It lies outside the device's screen, so that a fullscreen widget can't cover or imitate what waits for Allow. */
export function MessageBox(): VNode | null {
  const model = status.value?.model;
  if (!model) return null;
  return (
    <section class="message-area" aria-label="Talk to a model">
      {approvals.value.length > 0 && (
        <div class="approvals">
          {approvals.value.map((approval) => (
            <ApprovalView key={approval.id} approval={approval} />
          ))}
        </div>
      )}
      {model.name === undefined ? (
        <p class="message-box hint">{model.unavailableReason}</p>
      ) : (
        <MessageForm model={model.name} />
      )}
    </section>
  );
}
