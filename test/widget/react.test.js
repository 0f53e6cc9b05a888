import { describe, expect, test } from "vitest";
import { z } from "zod";
import { text } from "../host/fixture.js";
import { hostFor } from "../host/support.js";
import { RUNTIMES, resultWith, widgetRunning } from "./support.js";

describe.each(RUNTIMES)("$name", async ({ hooks }) => {
  const html = await widgetRunning(`
  import { useCallTool, useHostContext, useViewState, useWidgetState } from "${hooks}";
  import { StrictMode } from "react";
  import { createRoot } from "react-dom/client";

  window.handshakes = 0;
  addEventListener("message", ({ data }) => data?.result?.hostInfo && handshakes++);

  function View() {
    const { data } = useWidgetState();
    const [count, setCount] = useViewState("count", 0);
    const echo = useCallTool("echo");
    window.call = echo.call;
    return (
      <>
        <output>{[data?.n, useHostContext().theme, count, echo.pending, echo.data?.word, echo.error?.message].join("|")}</output>
        <button onClick={() => [1, 2].map(() => setCount((old) => old + 1))}>Twice</button>
      </>
    );
  }
  createRoot(document.getElementById("root")).render(<StrictMode><View /></StrictMode>);`);

  let releaseSlow;
  const slow = new Promise((resolve) => (releaseSlow = resolve));
  const open = hostFor({
    show: { html, run: () => resultWith({ n: 7 }) },
    echo: {
      inputSchema: z.object({ word: z.string() }),
      async run({ word }) {
        if (word === "slow") await slow;
        return word === "bad" ? text("No.", { isError: true }) : resultWith({ word });
      },
    },
  });
  const shown = (view) => expect.poll(() => view.frame.locator("output").textContent());

  test("in StrictMode there is one connection, and the hooks follow the result, the host and view state", async () => {
    const view = await open("show");
    await shown(view).toBe("7|light|0|false||");
    expect(await view.frame.evaluate(() => handshakes)).toBe(1);
    await view.frame.getByRole("button").click();
    await view.setContext({ theme: "dark" });
    await shown(view).toBe("7|dark|2|false||");
    await view.remount();
    await shown(view).toBe("7|dark|2|false||");
    expect(view.problems).toEqual([]);
  });

  test("useCallTool shows the last call made, and holds a failure as state", async () => {
    const view = await open("show");
    await view.frame.evaluate(() => {
      window.first = call({ word: "slow" });
    });
    await shown(view).toBe("7|light|0|true||");
    await view.frame.evaluate(() => call({ word: "quick" }));
    releaseSlow();
    expect(await view.frame.evaluate(() => first)).toEqual({ word: "slow" });
    await shown(view).toBe("7|light|0|false|quick|");
    expect(await view.frame.evaluate(() => call({ word: "bad" }))).toBeUndefined();
    await shown(view).toBe("7|light|0|false||No.");
  });
});
