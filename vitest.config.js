import { defaultExclude, defineConfig } from "vitest/config";

/** Tests that install packages, soak, or run other people's hosts and platforms. `npm test` leaves them out. */
const SLOW = [
  "test/outside/**/*.test.js",
  "test/conformance/**/*.test.js",
  "test/e2e/**/*.test.js",
  "test/starters/starters.test.js",
  "test/scaffold/{add,create}.test.js",
  "test/targets/**/*.test.js",
  "test/dev/soak.test.js",
  "test/live/heavy-packages.test.js",
];

export default defineConfig({
  test: {
    projects: [
      {
        extends: true,
        test: { name: "everyday", include: ["test/**/*.test.{js,ts}"], exclude: [...defaultExclude, ...SLOW] },
      },
      { extends: true, test: { name: "slow", include: SLOW } },
    ],
    // These are deadlines for a hang, not expectations of speed.
    testTimeout: 90_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 2,
  },
});
