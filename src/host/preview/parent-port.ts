import { PendingRequests } from "../../protocol/pending-requests.ts";
import type { Message } from "../../widget/host-link.ts";
import type { WidgetPort } from "../browser/view/widget-transport.ts";
import { currentTrigger, noteReceived, noteSent } from "../reload/trigger.ts";
import type { WriteGuard } from "../reload/writes/write-guard.ts";

/** Makes the caller this page's `window.parent`, where a widget looks for its host. */
export function replaceWindowParent(guard: WriteGuard): WidgetPort {
  // A widget accepts messages only from its parent, and an event's source must be a window or a port.
  const { port1: parent, port2: host } = new MessageChannel();
  const post = parent.postMessage.bind(parent);
  const pending = new PendingRequests<Message>();

  function deliver(data: Message): void {
    noteReceived(data);
    dispatchEvent(new MessageEvent("message", { data, source: parent }));
  }

  function forward(request: Message): Promise<Message> {
    post(request);
    return pending.waitFor(request.id);
  }

  // A port would take the widget's second argument, a target origin, for a list of objects to transfer.
  parent.postMessage = (given) => {
    const message: Message = structuredClone(given);
    noteSent(message);
    if (message?.method === "notifications/cancelled") {
      guard.cancel(message.params?.requestId);
      // The host doesn't answer a cancelled request.
      pending.resolve(message.params?.requestId, {});
    }
    if (message?.method === undefined || message.id === undefined) return post(message);
    void guard
      .request(message, currentTrigger(), () => forward(message))
      .then((reply) => (reply.result || reply.error) && deliver({ ...reply, jsonrpc: "2.0", id: message.id }));
  };
  parent.onmessage = ({ data }: MessageEvent<Message>) => {
    if (data.method !== undefined || !pending.resolve(data.id, data)) deliver(data);
  };
  Object.defineProperty(window, "parent", { value: parent });
  return {
    post: (message) => host.postMessage(message),
    listen(receive, signal) {
      host.addEventListener("message", receive, { signal });
      host.start();
    },
  };
}
