import { computed, effect, untracked } from "@preact/signals";
import { textOf } from "../../../../host/call/record.ts";
import { entries, removeTurns, turns } from "../conversation.ts";
import type { Activity } from "../turn.ts";
import { approve } from "./approvals.ts";
import { Exchange } from "./exchange.ts";
import { modelName } from "./model.ts";
import { runExchange } from "./model-loop.ts";

/** A widget that sends a message whenever it mounts would otherwise keep the model going for ever. */
const MAX_UNAPPROVED_MESSAGES = 3;

/** How many more messages widgets may send before the user is asked. Only the user starts the spending. */
let unapprovedMessagesLeft = 0;

const openExchange = computed(() =>
  entries.value.findLast((entry): entry is Exchange => entry instanceof Exchange && entry.phase.value !== "over"),
);

export const isAnswering = computed(() => openExchange.value?.phase.value === "running");

/** A draft stays in the input box, where the model never sees it. */
function isSentMessage(activity: Activity): activity is Activity & { list: "messages" } {
  return activity.list === "messages" && !activity.item.draft;
}

const hasWidgetMessages = computed(() => turns.value.some(({ activities }) => activities.value.some(isSentMessage)));

function addExchange(content: Exchange["content"], sender: Exchange["sender"]): Exchange {
  const exchange = new Exchange(content, sender);
  entries.value = [...entries.value, exchange];
  return exchange;
}

export function send(text: string): void {
  stop();
  unapprovedMessagesLeft = MAX_UNAPPROVED_MESSAGES;
  void runExchange(addExchange([{ type: "text", text }], "user"));
}

export function stop(): void {
  unapprovedMessagesLeft = 0;
  openExchange.value?.abortController.abort();
}

export async function clearChat(): Promise<void> {
  stop();
  const cleared = entries.value;
  await removeTurns(turns.value);
  entries.value = entries.value.filter((entry) => !cleared.includes(entry));
}

/** Moves the messages that wait under their widgets to the end of the conversation. */
function takeWidgetMessages(): Exchange["content"] {
  return turns.value.flatMap(({ activities }) => {
    const all = activities.value;
    activities.value = all.filter((activity) => !isSentMessage(activity));
    return all.filter(isSentMessage).flatMap(({ item }) => item.content);
  });
}

async function answerWidgets(): Promise<void> {
  const exchange = addExchange(takeWidgetMessages(), "widget");
  if (unapprovedMessagesLeft === 0) {
    const asked = { question: `Send the widget's message to ${modelName.value}?`, detail: textOf(exchange.content) };
    if (!(await approve(asked, exchange.abortController.signal))) {
      exchange.notice.value = { text: "Not sent to the model." };
      exchange.phase.value = "over";
      return;
    }
    unapprovedMessagesLeft = MAX_UNAPPROVED_MESSAGES;
  }
  unapprovedMessagesLeft--;
  await runExchange(exchange);
}

/** A widget's message starts a turn as soon as the model is free. */
export function listenToWidgets(): void {
  effect(() => {
    if (modelName.value && !openExchange.value && hasWidgetMessages.value) untracked(answerWidgets);
  });
}
