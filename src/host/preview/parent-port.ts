import type { WidgetPort } from "../browser/view/widget-transport.ts";

/** Makes the caller this page's `window.parent`, where a widget looks for its host. */
export function becomeParent(): WidgetPort {
  // A widget accepts messages only from its parent, and an event's source must be a window or a port.
  const { port1: parent, port2: host } = new MessageChannel();
  const post = parent.postMessage.bind(parent);
  // A port would take the widget's second argument, a target origin, for a list of objects to transfer.
  parent.postMessage = (message) => post(message);
  parent.onmessage = ({ data }) => dispatchEvent(new MessageEvent("message", { data, source: parent }));
  Object.defineProperty(window, "parent", { value: parent });
  return {
    post: (message) => host.postMessage(message),
    listen(receive, signal) {
      host.addEventListener("message", receive, { signal });
      host.start();
    },
  };
}
