import type { CallToolResult } from "@modelcontextprotocol/server";
import { errorTextOf } from "../../diagnostics/broken-call.ts";
import { isRpcResponse, parseRpc, type Rpc } from "../mcp/messages.ts";
import { parseSseEvent, type Reply } from "../mcp/reply.ts";
import type { ProxyRequest } from "../mcp/request.ts";
import { elapsed, type Terminal } from "../status/terminal.ts";

const MAX_REASON_LENGTH = 300;

/** Undefined for a call that went well. */
function failureIn(answer: Rpc | undefined, { status }: Reply): string | undefined {
  if (answer?.result?.isError) return errorTextOf(answer.result as CallToolResult);
  if (answer?.result) return undefined;
  return answer?.error?.message ?? (status >= 400 ? `HTTP ${status}` : "It ended without an answer.");
}

/** Prints how a tool call ended, and why if it failed. The reply passes untouched. */
export async function logToolCall(
  terminal: Terminal,
  { message }: ProxyRequest,
  send: () => Promise<Reply>,
): Promise<Reply> {
  const startedAt = performance.now();
  const reply = await send();

  function print(answer: Rpc | undefined): void {
    const failure = failureIn(answer, reply);
    const reason = failure ? `: ${String(failure).slice(0, MAX_REASON_LENGTH)}` : "";
    const outcome = failure === undefined ? "ok" : "failed";
    terminal.log("call", `${message.params?.name} ${outcome} in ${elapsed(startedAt)}${reason}`);
  }

  async function* watched(events: NonNullable<Reply["events"]>): AsyncGenerator<string> {
    let answer: Rpc | undefined;
    try {
      for await (const event of events) {
        const passing = parseSseEvent(event);
        if (passing && isRpcResponse(passing)) {
          answer = passing;
          print(answer);
        }
        yield event;
      }
    } finally {
      if (!answer) print(undefined);
    }
  }

  if (reply.events) return { ...reply, events: watched(reply.events) };
  print(parseRpc(String(reply.body)));
  return reply;
}
