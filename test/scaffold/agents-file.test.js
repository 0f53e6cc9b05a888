import { expect, test } from "vitest";
import { parse } from "yaml";
import { projectFiles } from "../../src/scaffold/templates/project-files.ts";
import { listProjectStarters } from "../../src/scaffold/templates/templates.ts";
import { repoRoot } from "../support/project.js";
import { read } from "./support.js";

// starters.e2e.test.js runs each starter's `try` command.
test.each(listProjectStarters())("AGENTS.md names only the files and scripts that $name has", (starter) => {
  const files = projectFiles({ name: "app", starter, tailwind: true, manager: "pnpm", specifier: "1" });
  const text = files.get("AGENTS.md");
  const named = [...text.matchAll(/`((?:src\/|widgets\/|server\.)[^`]*\w)`/g)].map(([, file]) => file);
  expect(named).toContain(starter.externalServer ? "server.py" : "src/server.ts");
  expect(named.filter((file) => !file.includes("NAME") && !files.has(file))).toEqual([]);
  const scripts = new Set([...text.matchAll(/pnpm run ([\w-]+)/g)].map(([, script]) => script));
  expect(Object.keys(JSON.parse(files.get("package.json")).scripts)).toEqual(expect.arrayContaining([...scripts]));
  expect(text).toMatch(/^# .* try .* check --json.* run test/s);
  expect(text).not.toMatch(/\bnpm /);
});

// https://agentskills.io/specification
test("the package ships a skill in the published format", () => {
  const [, frontMatter] = read(repoRoot, "skills/create-mcp-app/SKILL.md").split(/^---\r?$/m);
  expect(parse(frontMatter)).toEqual({
    name: "create-mcp-app",
    description: expect.stringMatching(/^.{1,1024}$/),
    license: "MIT",
  });
  expect(JSON.parse(read(repoRoot, "package.json")).files).toContain("skills");
});
