import type { CallToolResult } from "@modelcontextprotocol/client";
import type { HostConnection } from "../core/host-connection.ts";
import type { Store } from "../core/state.ts";
import { createCallTool } from "./call-tool.ts";
import { dataOf, ToolError, textOf } from "./result.ts";

const isSame = (a: unknown, b: unknown): boolean => JSON.stringify(a) === JSON.stringify(b);

/** Tracks the call that opened the widget. Hosts may repeat its result, strip its data or never send it. */
export function followCall(app: HostConnection, store: Store, timeout: number): void {
  let deadline: ReturnType<typeof setTimeout> | undefined;
  let hasCalledAgain = false;

  function restartDeadline(): void {
    clearTimeout(deadline);
    deadline = setTimeout(() => {
      if (store.get().status === "loading") store.update({ status: "empty", message: "No result has arrived yet." });
    }, timeout);
  }

  /** Calls that a widget makes itself keep their data. Only a read-only tool is safe to run twice. */
  function callAgain(stripped: CallToolResult): boolean {
    const tool = app.getHostContext()?.toolInfo?.tool;
    const { input } = store.get();
    const isSafe = tool?.annotations?.readOnlyHint && tool.outputSchema && app.getHostCapabilities()?.serverTools;
    if (hasCalledAgain || !isSafe || !input) return false;
    hasCalledAgain = true;
    createCallTool(app)(tool.name, input)
      .then((result) => receive(dataOf(result) ? result : stripped))
      .catch(() => receive(stripped));
    return true;
  }

  function receive(result: CallToolResult): void {
    const current = store.get();
    if (isSame(result, current.result)) return;
    const data = dataOf(result);
    const text = textOf(result);
    if (result.isError) {
      store.update({ status: "error", data: undefined, message: new ToolError(result).message, result });
    } else if (data) {
      store.update({ status: "ready", data: isSame(data, current.data) ? current.data : data, message: "", result });
    } else if (current.status !== "ready" && !(text && callAgain(result))) {
      store.update({ status: "empty", message: text ?? "There is nothing to show. Ask again to reload it.", result });
    }
  }

  app.addEventListener("toolinputpartial", ({ arguments: partialInput }) => {
    restartDeadline();
    store.update({ partialInput });
  });
  app.addEventListener("toolinput", ({ arguments: input = {} }) => {
    if (isSame(input, store.get().input)) return;
    restartDeadline();
    store.update({ input, partialInput: input });
  });
  app.addEventListener("toolresult", receive);
  app.addEventListener("toolcancelled", () => {
    if (!store.get().result) store.update({ status: "cancelled", message: "The request was cancelled." });
  });
  restartDeadline();
}
