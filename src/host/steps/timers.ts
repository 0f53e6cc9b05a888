// A field that searches once the typing pauses looks idle to its host until then. Its timer shows that it isn't.
import { setTimeout as delay } from "node:timers/promises";
import type { Frame } from "playwright-core";

/** Shorter timers end while the widget settles. Longer ones hide a notice, or poll. */
const DEBOUNCE_MS = { shortest: 50, longest: 1000 };

/** Runs in the widget's frame. The function that it returns resolves when the timers set since are due. */
function trackTimers({ shortest, longest }: typeof DEBOUNCE_MS): () => Promise<boolean> {
  const original = window.setTimeout;
  let dueAt = 0;
  window.setTimeout = new Proxy(original, {
    apply(target, self, args) {
      if (args[1] >= shortest && args[1] < longest) dueAt = Math.max(dueAt, performance.now() + Number(args[1]));
      return Reflect.apply(target, self, args);
    },
  });
  return async () => {
    window.setTimeout = original;
    const remaining = dueAt - performance.now();
    // One that has only just fired may not have reached the host yet.
    if (remaining < -shortest) return false;
    await new Promise((resolve) => setTimeout(resolve, remaining));
    return true;
  };
}

/** Call before a step. The function that it returns waits for the step's short timers, and says if it had to. */
export async function watchTimers(frame: Frame): Promise<() => Promise<boolean>> {
  const tracker = await frame.evaluateHandle(trackTimers, DEBOUNCE_MS);
  return () =>
    Promise.race([
      // The step may have closed the widget.
      tracker.evaluate((finish) => finish()).catch(() => false),
      // A timer that never returns is for the next wait to report.
      delay(2 * DEBOUNCE_MS.longest, true, { ref: false }),
    ]);
}
