import type { Store } from "./state.ts";

const TAB_KEY = "create-mcp-app:tab";

interface Age {
  createdAt: number;
  mountedAt: number;
}

const compare = (a: Age, b: Age): number => a.createdAt - b.createdAt || a.mountedAt - b.mountedAt;

/** Session storage is shared by the frames of one tab, so a chat in another tab is left alone. */
function openTabChannel(name: string): BroadcastChannel | undefined {
  try {
    const tab = sessionStorage.getItem(TAB_KEY) ?? String(Math.random());
    sessionStorage.setItem(TAB_KEY, tab);
    return new BroadcastChannel(`create-mcp-app:${tab}:${name}`);
  } catch {
    // A frame without an origin has no storage, and no way to hear its siblings either.
    return undefined;
  }
}

/**
 * Sets `superseded` once a newer copy has data. Hosts remount old widgets in any order, so the server's
 * `_meta.createdAt` decides where there is one.
 */
export function watchForNewerCopy(store: Store, name: string): void {
  const mountedAt = performance.timeOrigin + performance.now();
  const channel = openTabChannel(name);
  if (!channel) return;
  let own: Age | undefined;

  channel.onmessage = ({ data: other }: MessageEvent<Age>): void => {
    if (!own) return;
    if (compare(own, other) > 0) channel.postMessage(own);
    else if (compare(own, other) < 0 && !store.get().superseded) store.update({ superseded: true });
  };
  store.watch("data", () => {
    const createdAt = store.get().result?._meta?.createdAt;
    own = { createdAt: typeof createdAt === "number" ? createdAt : mountedAt, mountedAt };
    channel.postMessage(own);
  });
}
