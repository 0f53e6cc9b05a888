import type { AppStatus } from "../app-status.ts";
import { isAnswer, parseRpc, type Rpc } from "../mcp/messages.ts";
import { messageIn, type Reply } from "../mcp/reply.ts";
import type { McpRequest } from "../mcp/request.ts";

/** Prints a call to someone else's server, as our runtime prints its own. The reply passes untouched. */
export async function loggingCall(
  status: AppStatus,
  { message }: McpRequest,
  send: () => Promise<Reply>,
): Promise<Reply> {
  const began = performance.now();
  function print(answer: Rpc | undefined): void {
    const failed = !answer?.result || answer.result.isError === true;
    status.print({ type: "call", tool: String(message.params?.name), ms: performance.now() - began, failed });
  }

  async function* watched(events: NonNullable<Reply["events"]>): AsyncGenerator<string> {
    for await (const event of events) {
      const passing = messageIn(event);
      if (passing && isAnswer(passing)) print(passing);
      yield event;
    }
  }

  const reply = await send();
  if (reply.events) return { ...reply, events: watched(reply.events) };
  print(parseRpc(String(reply.body)));
  return reply;
}
