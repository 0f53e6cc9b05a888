import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

/** Libraries bundled into dist/ keep their licence texts. */
export function writeLicenses(inputs) {
  const folders = new Set(
    inputs.map((input) => /[^:]*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(input)?.[0]).filter(Boolean),
  );
  const sections = [...folders].sort().map((folder) => {
    const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
    const file = readdirSync(folder).find((entry) => /^licen[sc]e/i.test(entry));
    return `## ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8").trim() : ""}\n`;
  });
  writeFileSync("dist/THIRD-PARTY-LICENSES.md", `# Bundled libraries\n\n${[...new Set(sections)].join("\n")}`);
}
