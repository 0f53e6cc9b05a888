import type { McpUiHostContext } from "@modelcontextprotocol/ext-apps";
import { type Dispatch, type SetStateAction, useCallback, useState, useSyncExternalStore } from "react";
import type { AnyTool, WidgetState } from "../core/common.ts";
import { currentWidget } from "./runtime.ts";

/** The call's status, input and data, with the rest of the widget's state. */
export function useWidgetState<Tool extends AnyTool = AnyTool>(): WidgetState<Tool> {
  const widget = currentWidget<Tool>();
  return useSyncExternalStore(widget.subscribe, () => widget.state);
}

/** The host's theme, locale, display mode and the like. */
export function useHostContext(): McpUiHostContext {
  const widget = currentWidget();
  return useSyncExternalStore(widget.subscribe, () => widget.state.host);
}

/** `useState` for a JSON value that the host restores when it shows the widget again. */
export function useViewState<Value>(key: string, initial: Value): [Value, Dispatch<SetStateAction<Value>>] {
  const widget = currentWidget();
  const [fallback] = useState(initial);
  const read = useCallback((): Value => {
    const saved = widget.state.viewState[key];
    return saved === undefined ? fallback : (saved as Value);
  }, [widget, key, fallback]);
  const write = useCallback(
    (next: SetStateAction<Value>): void =>
      widget.setViewState({ [key]: next instanceof Function ? next(read()) : next }),
    [widget, key, read],
  );
  return [useSyncExternalStore(widget.subscribe, read), write];
}
