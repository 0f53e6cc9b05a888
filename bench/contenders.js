import { cpSync } from "node:fs";
import { join } from "node:path";
import * as apps from "./apps.js";
import { diskBytes } from "./system.js";
import { binOf, npm, remove, workspace, write } from "./workspace.js";

/** `options.top` is put at the top of the server, and `options.widgetTop` at the top of the widget. */
export function ours(root, widgetKind = "react") {
  const bin = binOf(root, "create-mcp-app", "mcp-app");
  const contender = {
    root,
    dev: (port) => [bin, "dev", "--no-open", "--port", port],
    build: [bin, "build"],
    start: () => ["dist/server.mjs"],
    saveServer: (label, options) => write(root, { "src/server.ts": apps.ourServer(label, options) }),
    saveWidget: (label, options) =>
      write(
        root,
        widgetKind === "react"
          ? { "widgets/contacts/contacts.tsx": apps.ourReactWidget(label, options?.widgetTop) }
          : { "widgets/contacts.html": apps.ourPlainWidget(label) },
      ),
    reset(options = {}) {
      remove(root, "src", "widgets", "scenarios", "dist", "mcp-app.config.ts");
      if (options.config) write(root, { "mcp-app.config.ts": `export default ${JSON.stringify(options.config)};` });
      write(root, { "src/setup.ts": apps.SETUP });
      if (widgetKind === "react") write(root, apps.OUR_REACT_PAGE);
      for (let n = 1; n < (options.widgets ?? 1); n++)
        write(root, { [`widgets/w${n}.html`]: apps.ourPlainWidget(`w${n}`) });
      contender.saveServer("start", options);
      contender.saveWidget("start", options);
    },
    openWidget: (page, origin) => page.goto(origin),
    deployedBytes: () => diskBytes(join(root, "dist")),
  };
  return contender;
}

export function mcpUse(root) {
  const bin = binOf(root, "mcp-use", "mcp-use");
  const contender = {
    root,
    dev: (port) => [bin, "dev", "--no-open", "-p", port],
    build: [bin, "build"],
    start: (port) => [bin, "start", "-p", port],
    saveServer: (label, options) => write(root, { "index.ts": apps.theirServer(label, options) }),
    saveWidget: (label, options) =>
      write(root, { "views/contacts/view.tsx": apps.theirWidget(label, options?.widgetTop) }),
    reset(options) {
      write(root, { "setup.ts": apps.SETUP });
      contender.saveServer("start", options);
      contender.saveWidget("start", options);
    },
    async openWidget(page, origin) {
      // It calls its server as localhost, whatever its own address.
      await page.goto(`${origin.replace("127.0.0.1", "localhost")}/mcp/inspector`);
      await page.getByText("pick_contact").first().click();
      await page.getByTestId("tool-execution-execute-button").click();
    },
    /** Its build runs beside the project's production packages. */
    deployedBytes() {
      const deployed = join(workspace, "deployed");
      remove(workspace, "deployed");
      for (const file of ["package.json", "package-lock.json", ".mcp-use/build"])
        cpSync(join(root, file), join(deployed, file), { recursive: true });
      npm(deployed, "ci", "--omit=dev");
      return diskBytes(deployed);
    },
  };
  return contender;
}
