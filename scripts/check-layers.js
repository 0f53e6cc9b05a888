// Fails if a folder of src imports from one that layers.jsonc doesn't allow it.
import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, sep } from "node:path";
import { fileURLToPath } from "node:url";
import { parse } from "jsonc-parser";

const COMMENT_LINE = /^\s*(\*|\/\/).*/gm;
const RELATIVE_IMPORT = /(?:\bfrom |\bimport |\bimport\()"(\.\.\/[^"]+)"/gm;

process.chdir(fileURLToPath(new URL("../src", import.meta.url)));
const allowed = parse(readFileSync("../layers.jsonc", "utf8"));
const folderOf = (file) => file.split(sep)[0];

for (const file of readdirSync(".", { recursive: true }).filter((name) => /\.tsx?$/.test(name))) {
  const own = folderOf(file);
  const code = readFileSync(file, "utf8").replace(COMMENT_LINE, "");
  for (const [, specifier] of code.matchAll(RELATIVE_IMPORT)) {
    const other = folderOf(join(dirname(file), specifier));
    if (other === own || allowed[own]?.includes(other)) continue;
    console.error(`src/${file} imports ${specifier}, but layers.jsonc doesn't let ${own} use ${other}.`);
    process.exitCode = 1;
  }
}
