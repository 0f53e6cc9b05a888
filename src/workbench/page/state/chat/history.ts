import type { ContentBlock, ToolResultContent } from "@modelcontextprotocol/client";
import { textOf } from "../../../../host/call/record.ts";
import { type ModelMessage, type ReplyBlock, toolUses } from "../../../../host/model/messages.ts";
import type { ModelContent } from "../../../../host/model/model-view.ts";
import { entries, turns } from "../conversation.ts";
import { forModel } from "../settings.ts";
import type { Turn } from "../turn.ts";
import { Exchange, type Step } from "./exchange.ts";

const text = (words: string) => ({ type: "text", text: words }) as const;

function blocksOf({ content, structuredContent }: ModelContent): ContentBlock[] {
  const json = JSON.stringify(structuredContent);
  // Many tools already repeat their structured content as text.
  return json === undefined || textOf(content).includes(json) ? content : [...content, text(json)];
}

function resultOf(turn: Turn | undefined): ModelContent | undefined {
  const record = turn?.record.value;
  return turn && record && !record.running ? forModel.value.result(turn.plan.tool, record) : undefined;
}

function toolResult(toolUseId: string, given: ModelContent): ToolResultContent {
  return { type: "tool_result", toolUseId, content: blocksOf(given), isError: given.isError };
}

/** A call from the form reads as if the user had asked the model for it. */
function runMessages(turn: Turn): ModelMessage[] {
  const result = resultOf(turn);
  if (!result) return [];
  const { tool, arguments: input } = turn.plan;
  const id = `run_${turn.id}`;
  return [
    { role: "user", content: text(`Run ${tool.name}`) },
    { role: "assistant", content: { type: "tool_use", id, name: tool.name, input } },
    { role: "user", content: toolResult(id, result) },
  ];
}

/** Providers want a model's reasoning back only until the next message, and may refuse it if what came before changed. */
function withoutReasoning(content: ReplyBlock[]): ReplyBlock[] {
  return content.filter(({ type }) => type !== "reasoning").map((block) => ({ ...block, providerData: undefined }));
}

function stepMessages({ reply, calls, text: said }: Step, isCurrent: boolean): ModelMessage[] {
  if (!reply) return [{ role: "assistant", content: text(said.value) }];
  const results = toolUses(reply).map(({ id }) => {
    const call = calls.value.find((made) => made.id === id);
    const refusal = call?.refusal.value;
    const missing = { content: [text(refusal ?? "This call has no result.")], isError: true as const };
    return toolResult(id, refusal ? missing : (resultOf(call?.turn.value) ?? missing));
  });
  return [
    { role: "assistant", content: isCurrent ? reply.content : withoutReasoning(reply.content) },
    { role: "user", content: results },
  ];
}

/** The last update of each widget. */
export function widgetContext(): ContentBlock[] {
  return turns.value.flatMap(({ plan, record }) => {
    const context = forModel.value.context(record.value.contextUpdates);
    return context ? [text(`Context from the widget of ${plan.tool.name}:`), ...blocksOf(context)] : [];
  });
}

/** The conversation up to and with this exchange, as the chosen host would now give it to a model. */
export function historyUntil(current: Exchange): ModelMessage[] {
  return entries.value.slice(0, entries.value.indexOf(current) + 1).flatMap((entry) => {
    if (!(entry instanceof Exchange)) return runMessages(entry);
    if (!entry.context) return [];
    const isCurrent = entry === current;
    // A newer context replaces an older one.
    const message: ModelMessage = { role: "user", content: [...(isCurrent ? entry.context : []), ...entry.content] };
    return [message, ...entry.steps.value.flatMap((step) => stepMessages(step, isCurrent))];
  });
}
