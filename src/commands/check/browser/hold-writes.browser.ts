// Runs first in each frame of a page that check opens. A write is neither sent nor answered, so the widget has no
// refusal to react to, and whatever it throws is its own bug.
import { guardNetworkWrites } from "../../../host/reload/writes/network-writes.ts";

declare global {
  interface Window {
    /** The names of the tools that may write. */
    mcpAppWriteTools: string[];
    mcpAppHeld(what: string, awaitsAnswer: boolean): void;
  }
}

/** In the host's page, where this listener comes before the bridge's. */
function holdToolCalls(): void {
  addEventListener("message", (event) => {
    const { method, params } = event.data ?? {};
    if (method !== "tools/call" || !window.mcpAppWriteTools.includes(params?.name)) return;
    event.stopImmediatePropagation();
    window.mcpAppHeld(`call of ${params.name}`, true);
  });
}

function holdRequests(): void {
  const nativeFetch = fetch.bind(window);
  guardNetworkWrites(({ name, url = "", isBeacon }) => {
    window.mcpAppHeld(name, !isBeacon);
    // The CSP still gets to judge the address. In this mode, the browser sends nothing to another origin.
    nativeFetch(url, { mode: "same-origin" }).catch(() => {});
  });
  WebSocket.prototype.send = function () {
    window.mcpAppHeld(`message to ${new URL(this.url).origin}`, true);
  };
}

/** This script doesn't run in workers, and no route sees a socket's messages. A widget's workers are all blobs. */
function muteWorkerSockets(): void {
  const blobs = new Map<string, unknown>();
  const { createObjectURL } = URL;
  URL.createObjectURL = (source) => {
    const url = createObjectURL(source);
    blobs.set(url, source);
    return url;
  };
  function muted(url: unknown): unknown {
    const code = blobs.get(String(url));
    if (!(code instanceof Blob)) return url;
    return createObjectURL(new Blob(["WebSocket.prototype.send = () => {};", code], { type: code.type }));
  }
  window.Worker = new Proxy(Worker, {
    construct: (target, [url, options], newTarget) => Reflect.construct(target, [muted(url), options], newTarget),
  });
}

if (window === top) holdToolCalls();
else {
  holdRequests();
  muteWorkerSockets();
}
