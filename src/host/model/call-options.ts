import type {
  LanguageModelV3CallOptions,
  LanguageModelV3Message,
  LanguageModelV3ToolResultOutput,
  SharedV3ProviderOptions,
} from "@ai-sdk/provider";
import type { ContentBlock, ImageContent, ToolResultContent } from "@modelcontextprotocol/client";
import { shortHash } from "../../support/hash.ts";
import type { Api } from "./choose.ts";
import type { Block, ModelMessage, ModelRequest } from "./messages.ts";

const READABLE_IMAGE = /^image\/(png|jpeg|gif|webp)$/;

/** MCP allows dots and longer names, which these APIs refuse. */
export function apiToolName(name: string): string {
  return /^[\w-]{1,64}$/.test(name) ? name : `${name.replace(/[^\w-]/g, "_").slice(0, 51)}_${shortHash(name)}`;
}

function isReadableImage(block: Block): block is ImageContent {
  return block.type === "image" && READABLE_IMAGE.test(block.mimeType);
}

function asText(block: ContentBlock): string {
  switch (block.type) {
    case "text":
      return block.text;
    case "resource":
      return `${block.resource.uri}\n${"text" in block.resource ? block.resource.text : "(binary, left out)"}`;
    case "resource_link":
      return `A link to the resource ${block.name}: ${block.uri}`;
    default:
      return `(${block.mimeType}, left out)`;
  }
}

function toolOutput({ content, isError }: ToolResultContent, api: Api): LanguageModelV3ToolResultOutput {
  // In Chat Completions a tool's result is text alone.
  if (isError || api === "chat-completions" || !content.some(isReadableImage)) {
    return { type: isError ? "error-text" : "text", value: content.map(asText).join("\n") || "(no content)" };
  }
  const value = content.map((block) =>
    isReadableImage(block)
      ? { type: "image-data" as const, data: block.data, mediaType: block.mimeType }
      : { type: "text" as const, text: asText(block) },
  );
  return { type: "content", value };
}

/** One block as a message of its own. */
function toMessage(role: ModelMessage["role"], block: Block, api: Api, called: Map<string, string>) {
  const providerOptions = ("providerData" in block ? block.providerData : undefined) as SharedV3ProviderOptions;
  const single = <Role, const Part>(role: Role, part: Part) => ({ role, content: [part] });
  switch (block.type) {
    case "tool_use": {
      const call = { toolCallId: block.id, toolName: apiToolName(block.name), input: block.input };
      return single("assistant" as const, { type: "tool-call", ...call, providerOptions });
    }
    case "tool_result": {
      const call = { toolCallId: block.toolUseId, toolName: apiToolName(called.get(block.toolUseId) ?? "unknown") };
      return single("tool" as const, { type: "tool-result", ...call, output: toolOutput(block, api) });
    }
    case "reasoning":
      return single("assistant" as const, { type: "reasoning", text: block.text, providerOptions });
    case "text":
      // Anthropic refuses an empty block.
      return block.text.trim() ? single(role, { type: "text", text: block.text, providerOptions }) : undefined;
    default:
      if (role === "assistant" || !isReadableImage(block)) return single(role, { type: "text", text: asText(block) });
      return single(role, { type: "file", data: block.data, mediaType: block.mimeType });
  }
}

function promptOf({ systemPrompt, messages }: ModelRequest, api: Api): LanguageModelV3Message[] {
  const blocks = messages.flatMap(({ role, content }) => [content].flat().map((block) => ({ role, block })));
  const called = new Map(blocks.flatMap(({ block }) => (block.type === "tool_use" ? [[block.id, block.name]] : [])));
  const prompt: LanguageModelV3Message[] = systemPrompt ? [{ role: "system", content: systemPrompt }] : [];
  for (const { role, block } of blocks) {
    const message = toMessage(role, block, api, called);
    if (!message) continue;
    const last = prompt.at(-1);
    // Some local models insist that the roles alternate.
    if (last?.role === message.role) (last.content as unknown[]).push(...message.content);
    else prompt.push(message as LanguageModelV3Message);
  }
  return prompt;
}

/** A request in MCP's terms, put in the AI SDK's. */
export function callOptions(request: ModelRequest, api: Api): LanguageModelV3CallOptions {
  const { tools, toolChoice, maxTokens, temperature, stopSequences } = request;
  return {
    prompt: promptOf(request, api),
    tools: tools?.map(({ name, description, inputSchema }) => ({
      type: "function",
      name: apiToolName(name),
      description,
      inputSchema: inputSchema as object,
      // Left to itself, OpenAI makes every optional argument required.
      strict: api === "openai" ? false : undefined,
    })),
    toolChoice: toolChoice?.mode && { type: toolChoice.mode },
    maxOutputTokens: maxTokens,
    temperature,
    stopSequences,
    providerOptions: { openai: { store: false } },
  };
}
