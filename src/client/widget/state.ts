import type { CallToolResult } from "@modelcontextprotocol/client";
import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import type { AnyTool, ToolInput, ToolOutput } from "./tool-types.ts";

type Outcome<Tool extends AnyTool> =
  | { status: "ready"; data: ToolOutput<Tool>; message: "" }
  | {
      /** `empty` is a result without data, or none in time. A late result still makes the widget `ready`. */
      status: "loading" | "empty" | "error" | "cancelled";
      data: undefined;
      /** A sentence to show in place of the data. */
      message: string;
    };

/** All that a widget draws from. Each change makes a new object, and unchanged fields keep their identity. */
export type WidgetState<Tool extends AnyTool = AnyTool> = Outcome<Tool> & {
  input: ToolInput<Tool> | undefined;
  /** The arguments so far, while the model is still writing them. */
  partialInput: Partial<ToolInput<Tool>> | undefined;
  result: CallToolResult | undefined;
  /** The whole host context, not only its last change. Empty until connected. */
  host: McpUiHostContext;
  viewState: Record<string, unknown>;
  /** A newer copy of this widget is open. Needs the `exclusive` option. */
  superseded: boolean;
};

export type Unsubscribe = () => void;

export interface Store {
  get(): WidgetState;
  update(change: Partial<WidgetState>): void;
  subscribe(listener: (state: WidgetState) => void): Unsubscribe;
  /** Follows one field, from its first value on. */
  watch<Key extends keyof WidgetState>(key: Key, listener: (value: NonNullable<WidgetState[Key]>) => void): Unsubscribe;
}

export function createStore(): Store {
  const listeners = new Set<() => void>();
  let state: WidgetState = {
    status: "loading",
    data: undefined,
    message: "Loading…",
    input: undefined,
    partialInput: undefined,
    result: undefined,
    host: {},
    viewState: {},
    superseded: false,
  };

  function subscribe(listener: (state: WidgetState) => void): Unsubscribe {
    const notify = (): void => {
      try {
        listener(state);
      } catch (error) {
        // Shown as an uncaught error, without starving the other listeners.
        reportError(error);
      }
    };
    listeners.add(notify);
    notify();
    return () => void listeners.delete(notify);
  }

  return {
    get: () => state,
    update(change) {
      state = { ...state, ...change } as WidgetState;
      for (const notify of [...listeners]) if (listeners.has(notify)) notify();
    },
    subscribe,
    watch(key, listener) {
      let seen: unknown;
      return subscribe(({ [key]: value }) => {
        if (value === seen) return;
        seen = value;
        if (value !== undefined && value !== null) listener(value);
      });
    },
  };
}
