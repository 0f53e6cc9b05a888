import { existsSync } from "node:fs";
import { defaultExclude, defineConfig } from "vitest/config";

/** Debian's Chromium without its window opens a page for a third of the work. The e2e tier uses the whole browser. */
const HEADLESS_SHELL = "/usr/bin/chromium-headless-shell";
const usesShell = !process.env.MCP_APP_BROWSER && existsSync(HEADLESS_SHELL);

// No test may spend a real key. Workers, and the commands that they start, inherit this environment.
for (const name of Object.keys(process.env)) {
  if (/^(ANTHROPIC_|OPENAI_|MCP_APP_MODEL)/i.test(name)) delete process.env[name];
}

const env = usesShell ? { MCP_APP_BROWSER: HEADLESS_SHELL } : {};
const exclude = [...defaultExclude, "test/fixtures/**"];

/** A file's name gives its tier. `npm test` runs the first; `npm run test:all` runs all three. */
const tiers = [
  { name: "everyday", include: ["test/**/*.test.js"], exclude: [...exclude, "**/*.{slow,e2e}.test.js"], env },
  // The finer points of a feature, each with a server or a page of its own.
  { name: "slow", include: ["test/**/*.slow.test.js"], exclude, env },
  // Installs, soaks, and other people's hosts and platforms.
  { name: "e2e", include: ["test/**/*.e2e.test.js"], exclude },
];

export default defineConfig({
  test: {
    projects: tiers.map((test) => ({ extends: true, test })),
    tags: [{ name: "slow", description: "Left out of npm test, though its file is not." }],
    setupFiles: ["test/support/clean-up.js"],
    // These are deadlines for a hang, not expectations of speed.
    testTimeout: 90_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 25 } },
    maxWorkers: 2,
  },
});
