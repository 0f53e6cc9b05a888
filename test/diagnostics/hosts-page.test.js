import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { HOSTS } from "../../src/diagnostics/hosts/facts.ts";
import { FEATURES, REQUEST_FEATURES } from "../../src/diagnostics/hosts/features.ts";
import { SOURCES } from "../../src/diagnostics/hosts/sources.ts";
import { repoRoot } from "../support/project.js";

const hosts = Object.values(HOSTS);
const sourceNames = Object.keys(SOURCES);
const row = (cells) => `| ${cells.join(" | ")} |`;

function cell(fact, unit = "") {
  if (!fact) return "?";
  return `${String(fact.value).replace("-", " ")}${unit} <sup>${sourceNames.indexOf(fact.source) + 1}</sup>`;
}

function sourceLine({ title, url, date }, index) {
  const month = new Date(date).toLocaleDateString("en", { month: "long", year: "numeric", timeZone: "UTC" });
  return `${index + 1}. ${url ? `[${title}](${url})` : title}, ${month}`;
}

function table() {
  const featureRows = Object.entries(FEATURES).map(([feature, { label, strict }]) =>
    row([label, strict, ...hosts.map(({ facts }) => cell(facts[feature]))]),
  );
  return [
    row(["", "Strict", ...hosts.map(({ label }) => label)]),
    row(Array(hosts.length + 2).fill("---")),
    row(["Name", ...["spec", ...Object.keys(HOSTS)].map((name) => `\`${name}\``)]),
    ...featureRows,
    row(["inline height limit", "none", ...hosts.map(({ maxHeight }) => cell(maxHeight, " px"))]),
    "",
    "The sources, each with the month in which it was made or last read:",
    "",
    ...Object.values(SOURCES).map(sourceLine),
  ].join("\n");
}

function formatted(markdown) {
  const biome = join(repoRoot, "node_modules/@biomejs/biome/bin/biome");
  const options = { cwd: repoRoot, input: markdown, encoding: "utf8" };
  return execFileSync(process.execPath, [biome, "format", "--stdin-file-path=hosts.md"], options);
}

test("docs/hosts.md has today's facts (vitest -u rewrites it)", async () => {
  const file = join(repoRoot, "docs/hosts.md");
  const [before, , after] = readFileSync(file, "utf8").split(/<!-- table (?:start|end) -->/);
  const page = `${before}<!-- table start -->\n\n${table()}\n\n<!-- table end -->${after}`;
  await expect(formatted(page)).toMatchFileSnapshot(file);
});

test("every source is cited, and only a request can be unannounced or not offered", () => {
  const cited = hosts.flatMap(({ facts, maxHeight }) => Object.values(facts).concat(maxHeight ?? []));
  expect(new Set(cited.map(({ source }) => source))).toEqual(new Set(sourceNames));
  for (const [feature, { value }] of hosts.flatMap(({ facts }) => Object.entries(facts))) {
    if (!Object.values(REQUEST_FEATURES).includes(feature)) expect(["yes", "no"]).toContain(value);
  }
});
