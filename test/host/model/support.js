import { openWorkbench } from "../../workbench/support.js";

/** The workbench, with its message box. */
export async function openChat(origin, query, options) {
  const workbench = await openWorkbench(origin, query, options);
  const box = workbench.page.getByRole("region", { name: "Talk to a model" });
  return {
    ...workbench,
    box,
    chat: workbench.page.getByRole("region", { name: "Conversation" }),
    press: (name) => box.getByRole("button", { name, exact: true }).click(),
    async send(message) {
      await box.getByRole("button", { name: "Send" }).waitFor();
      await box.getByRole("textbox").fill(message);
      await box.getByRole("textbox").press("Enter");
    },
  };
}
