import type { LanguageModelV3FinishReason, LanguageModelV3StreamPart, LanguageModelV3ToolCall } from "@ai-sdk/provider";
import { isRecord } from "../../diagnostics/shape.ts";
import { UserError } from "../../support/user-error.ts";
import { apiToolName, callOptions } from "./call-options.ts";
import type { Model } from "./choose.ts";
import { explainRequestError, explainStreamError } from "./failures.ts";
import { CUT_OFF, type ModelProgress, type ModelReply, type ModelRequest, type ReplyBlock } from "./messages.ts";

interface AskOptions {
  signal: AbortSignal;
  onProgress?(progress: ModelProgress): void;
}

function inputOf({ input: json }: LanguageModelV3ToolCall) {
  try {
    const input: unknown = JSON.parse(json.trim() || "{}");
    return isRecord(input) ? { input } : { input: {}, unreadableInput: json };
  } catch {
    return { input: {}, unreadableInput: json };
  }
}

function endingOf({ unified }: LanguageModelV3FinishReason): ModelReply["ending"] {
  if (unified === "length") return "too-long";
  return unified === "content-filter" ? "refused" : "complete";
}

/** Returns nothing if the stream ends before the reply does. */
async function readReply(
  stream: AsyncIterable<LanguageModelV3StreamPart>,
  { tools = [] }: ModelRequest,
  { onProgress }: AskOptions,
): Promise<ModelReply | undefined> {
  const ownName = (used: string): string => tools.find(({ name }) => apiToolName(name) === used)?.name ?? used;
  const blocks = new Map<string, ReplyBlock>();
  for await (const part of stream) {
    switch (part.type) {
      case "text-start":
      case "text-delta":
      case "text-end":
      case "reasoning-start":
      case "reasoning-delta":
      case "reasoning-end": {
        const type = part.type.startsWith("text") ? "text" : "reasoning";
        const known = blocks.get(`${type} ${part.id}`);
        const text = (known && "text" in known ? known.text : "") + ("delta" in part ? part.delta : "");
        blocks.set(`${type} ${part.id}`, { type, text, providerData: part.providerMetadata ?? known?.providerData });
        if (part.type === "text-delta") onProgress?.({ type: "text", text: part.delta });
        break;
      }
      case "tool-input-start":
        onProgress?.({ type: "tool-start", id: part.id, name: ownName(part.toolName) });
        break;
      case "tool-input-delta":
        onProgress?.({ type: "tool-input", id: part.id, json: part.delta });
        break;
      case "tool-call": {
        const call = { id: part.toolCallId, name: ownName(part.toolName), ...inputOf(part) };
        blocks.set(`tool ${call.id}`, { type: "tool_use", ...call, providerData: part.providerMetadata });
        break;
      }
      case "error":
        throw part.error;
      case "finish": {
        const { finishReason, usage } = part;
        // The library also reports this when the stream merely stops.
        if (finishReason.unified === "error" || (finishReason.unified === "other" && !finishReason.raw)) return;
        const tokens = { input: usage.inputTokens.total, output: usage.outputTokens.total };
        return { content: [...blocks.values()], ending: endingOf(finishReason), tokens };
      }
    }
  }
}

/** Sends one request, and never repeats it. A failure is a UserError that doesn't hold the key. */
export async function askModel(model: Model, request: ModelRequest, options: AskOptions): Promise<ModelReply> {
  const { languageModel } = await import("./providers.ts");
  const { signal, onProgress } = options;
  const send: typeof fetch = (url, init) => {
    onProgress?.({ type: "request", body: String(init?.body) });
    // A redirect would take Anthropic's key header along.
    return fetch(url, { ...init, redirect: "manual" });
  };
  const fail = (message: string): never => {
    signal.throwIfAborted();
    throw new UserError(message);
  };
  const { stream } = await Promise.resolve(
    languageModel(model, send).doStream({ ...callOptions(request, model.api), abortSignal: signal }),
  ).catch((error) => fail(explainRequestError(error, model)));
  const reply = await readReply(stream, request, options).catch((error) => fail(explainStreamError(error, model)));
  return reply ?? fail(CUT_OFF);
}
