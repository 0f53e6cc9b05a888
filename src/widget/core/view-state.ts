import type { HostConnection } from "./host-connection.ts";
import { plainCopy } from "./plain-copy.ts";
import type { Store } from "./state.ts";

const SAVE_DELAY_MS = 200;

export interface ViewStateSaver {
  set(change: Record<string, unknown>): void;
  /** Saves now what is still waiting. */
  flush(): Promise<void>;
}

/** Keeps view state with the host where it can, and otherwise in memory: browser storage would leak across chats. */
export function createViewStateSaver(app: HostConnection, store: Store, connected: Promise<void>): ViewStateSaver {
  let waiting: ReturnType<typeof setTimeout> | undefined;

  async function flush(): Promise<void> {
    if (!waiting) return;
    clearTimeout(waiting);
    waiting = undefined;
    try {
      await connected;
      const capability = app.getHostCapabilities()?.viewState;
      if (capability && !capability.readOnly) await app.setViewState(plainCopy(store.get().viewState));
    } catch (error) {
      console.warn(`The view state was not saved: ${(error as Error).message}`);
    }
  }

  return {
    set(change) {
      clearTimeout(waiting);
      waiting = setTimeout(flush, SAVE_DELAY_MS);
      store.update({ viewState: { ...store.get().viewState, ...change } });
    },
    flush,
  };
}
