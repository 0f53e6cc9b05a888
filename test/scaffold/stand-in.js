import { writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { scratchFolder } from "../support/project.js";

/** An environment in which `name install` runs this code, for what a real install won't do on cue. */
export function standIn(name, code) {
  const folder = scratchFolder();
  const script = `#!${process.execPath}\nconst fs = require("node:fs");\nif (process.argv[2] === "install") {\n${code}\n}\n`;
  writeFileSync(join(folder, name), script, { mode: 0o755 });
  return { PATH: folder + delimiter + process.env.PATH };
}
