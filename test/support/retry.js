import { setTimeout as delay } from "node:timers/promises";

/** As `vi.waitFor`, which works only inside the test runner. */
export async function retry(attempt, { timeout, interval }) {
  const deadline = performance.now() + timeout;
  while (performance.now() < deadline) {
    try {
      return await attempt();
    } catch {
      await delay(interval);
    }
  }
  return attempt();
}
