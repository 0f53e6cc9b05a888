import type { CallToolResult } from "@modelcontextprotocol/server";
import { errorTextOf } from "../../diagnostics/broken-call.ts";
import { isAnswer, parseRpc, type Rpc } from "../mcp/messages.ts";
import { messageIn, type Reply } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";
import { elapsed, type Terminal } from "../status/terminal.ts";

const LONGEST_REASON = 300;

/** Undefined for a call that went well. */
function failureIn(answer: Rpc | undefined, { status }: Reply): string | undefined {
  if (answer?.result?.isError) return errorTextOf(answer.result as CallToolResult);
  if (answer?.result) return undefined;
  return answer?.error?.message ?? (status >= 400 ? `HTTP ${status}` : "It ended without an answer.");
}

/** Prints how a tool call ended, and why if it failed. The reply passes untouched. */
export async function loggingCall(
  terminal: Terminal,
  { message }: McpRequest,
  send: () => Promise<Reply>,
): Promise<Reply> {
  const began = performance.now();
  const reply = await send();

  function print(answer: Rpc | undefined): void {
    const failure = failureIn(answer, reply);
    const reason = failure ? `: ${String(failure).slice(0, LONGEST_REASON)}` : "";
    const outcome = failure === undefined ? "ok" : "failed";
    terminal.log("call", `${message.params?.name} ${outcome} in ${elapsed(began)}${reason}`);
  }

  async function* watched(events: NonNullable<Reply["events"]>): AsyncGenerator<string> {
    let answer: Rpc | undefined;
    try {
      for await (const event of events) {
        const passing = messageIn(event);
        if (passing && isAnswer(passing)) {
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
