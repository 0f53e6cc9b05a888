import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scaffoldLinked } from "../scaffold/support.js";
import { run } from "../support/process.js";
import { repoRoot } from "../support/project.js";

const USES = `
import "./_theme.css";
import classes from "./a.module.css";
import css from "./a.css?inline";
import logo from "./a.svg";
import raw from "./a.svg?raw";
import url from "./a.pdf?url";
import font from "./a.woff2";
import init from "./a.wasm?init";
import Sum from "./sum.ts?worker";

const { MODE, DEV, PROD, PUBLIC_URL, VITE_PRODUCT } = import.meta.env;
export const texts: string[] = [classes.card, css, logo, raw, url, font, MODE, PUBLIC_URL, VITE_PRODUCT];
export const flags: boolean[] = [DEV, PROD];
export const instance: WebAssembly.Instance = await init();
export const worker: Worker = new Sum();
// @ts-expect-error not public
import.meta.env.KEY;
// @ts-expect-error a URL is a string
logo.width;
`;

test("in a new project, what the compiler takes also passes tsc", async () => {
  const root = await scaffoldLinked("--template", "blank");
  writeFileSync(join(root, "widgets/uses.ts"), USES);
  const tsc = join(repoRoot, "node_modules/typescript/bin/tsc");
  expect(await run(process.execPath, [tsc], { cwd: root })).toMatchObject({ code: 0, output: "" });
});
