import { connectWidget } from "create-mcp-app/widget";
// Types only, so no server code reaches the page. Rename a field in the tool, and the widget stops type-checking.
import type { sayHello } from "../src/tools/say-hello.ts";

const widget = connectWidget<typeof sayHello>();

const $ = (selector: string) => document.querySelector(selector) as HTMLElement;

// Until there is data, message says why: loading, empty, cancelled or an error.
widget.subscribe(({ status, data, message }) => {
  $("#status").textContent = message || (data?.greeting ? "" : "There is no greeting to show.");
  $("#status").dataset.status = status;
  $("#greeting").hidden = !data?.greeting;
  $("#greeting").textContent = data?.greeting ?? "";
});
