import { useCallback, useRef, useState } from "react";
import type { AnyTool, ToolArguments, ToolName, ToolOutput } from "../core/common.ts";
import { currentWidget } from "./runtime.ts";

export interface ToolCall<Tool extends AnyTool> {
  /** Returns the data, or undefined after a failure, which is then in `error`. It never rejects. */
  call(...args: ToolArguments<Tool>): Promise<ToolOutput<Tool> | undefined>;
  pending: boolean;
  /** Stays while the next call is pending. */
  data?: ToolOutput<Tool>;
  error?: Error;
}

/**
 * Calls a tool of the server on demand. When calls overlap, the state is that of the last one made.
 *
 * @example
 * const { call, data, pending, error } = useCallTool<typeof pickContact>("pick_contact");
 */
export function useCallTool<Tool extends AnyTool = AnyTool>(name: ToolName<Tool>): ToolCall<Tool> {
  const widget = currentWidget();
  const [state, setState] = useState<Omit<ToolCall<Tool>, "call">>({ pending: false });
  const calls = useRef(0);
  const call = useCallback(
    async (args?: unknown): Promise<ToolOutput<Tool> | undefined> => {
      const number = ++calls.current;
      setState(({ data }) => ({ pending: true, data }));
      const outcome: Pick<ToolCall<Tool>, "data" | "error"> = await widget
        .callTool<string>(name, args as Record<string, unknown>)
        .then(
          (data) => ({ data: data as ToolOutput<Tool> }),
          (error: Error) => ({ error }),
        );
      if (number === calls.current) setState({ pending: false, ...outcome });
      return outcome.data;
    },
    [widget, name],
  );
  return { ...state, call: call as ToolCall<Tool>["call"] };
}
