import { useSyncExternalStore } from "react";
import { type Action, type ActionOptions, type ActionRecord, type ActionState, createAction } from "../core/common.ts";
import { currentWidget } from "./runtime.ts";

// Outside React, so that a component which mounts again finds its action where it was.
const actions = new Map<string, unknown>();

/** The page's one action for `options.tool`. Later calls return the same action, and their options are ignored. */
export function useAction<Saved extends ActionRecord = ActionRecord & Record<string, unknown>>(
  options: ActionOptions<Saved>,
): ActionState<Saved> & Pick<Action<Saved>, "run" | "check"> {
  const widget = currentWidget();
  if (!actions.has(options.tool)) actions.set(options.tool, createAction(widget, options));
  const action = actions.get(options.tool) as Action<Saved>;
  const state = useSyncExternalStore(action.subscribe, () => action.state);
  return { ...state, run: action.run, check: action.check };
}
