import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { describe, expect, onTestFinished, test } from "vitest";
import { shellWord } from "../../src/scaffold/shell-word.ts";
import { createBin } from "../support/process.js";
import { scratchFolder } from "../support/project.js";
import { read } from "./support.js";

const [ENTER, DOWN, CTRL_C, CTRL_U] = ["\r", "\x1b[B", "\x03", "\x15"];

/** Runs the scaffolder in a real terminal, which util-linux's script provides. */
function inTerminal(cwd, flags = "") {
  const command = `stty cols 200 rows 40; exec ${shellWord(process.execPath)} ${shellWord(createBin)} ${flags}`;
  const child = spawn("script", ["-qec", command, "/dev/null"], { cwd });
  onTestFinished(() => void child.kill());
  let output = "";
  child.stdout.setEncoding("utf8").on("data", (text) => (output += text));
  const screen = () => stripVTControlCharacters(output);
  return {
    screen,
    exited: once(child, "close").then(([code]) => code),
    async answer(question, keys) {
      await expect.poll(screen).toContain(question);
      child.stdin.write(keys);
    },
  };
}

describe.skipIf(process.platform !== "linux")("in a terminal", () => {
  test("it asks, turns down a folder that is taken, and prints the equivalent command", async () => {
    const cwd = scratchFolder();
    mkdirSync(join(cwd, "taken"));
    writeFileSync(join(cwd, "taken/package.json"), "{}");
    const terminal = inTerminal(cwd, "--pm npm");
    await terminal.answer("Which folder?", `taken${ENTER}`);
    await terminal.answer("taken already has package.json", `${CTRL_U}My App${ENTER}`);
    await terminal.answer("Which starter?", DOWN + ENTER);
    await terminal.answer("Add Tailwind CSS?", "y");
    await terminal.answer("Install the dependencies with npm?", "n");
    expect(await terminal.exited).toBe(0);
    expect(terminal.screen()).toContain(
      "create-mcp-app 'My App' --template form --pm npm --tailwind --no-install --yes",
    );
    expect(read(cwd, "My App/widgets/form.html")).toContain("_tailwind.css");
  });

  test("a cancel at the last question writes nothing", async () => {
    const cwd = scratchFolder();
    const terminal = inTerminal(cwd, "app --template blank --no-tailwind");
    await terminal.answer("Install the dependencies", CTRL_C);
    expect(await terminal.exited).toBe(130);
    expect(readdirSync(cwd)).toEqual([]);
  });

  test("--yes asks nothing", async () => {
    const cwd = scratchFolder();
    expect(await inTerminal(cwd, "--yes --no-install").exited).toBe(0);
    expect(readdirSync(cwd)).toEqual(["my-mcp-app"]);
  });
});
