import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { GitIgnore } from "../../src/project/git-ignore.ts";
import { scratchFolder } from "../support/project.js";

const RULES = {
  "../.gitignore": "*\n",
  ".gitignore": "\uFEFF*.p8\r\n/top.txt\r\nsecrets/\r\napps/*/session.json\r\n*.log\r\n",
  ".git/info/exclude": "mine.txt\nshared.txt\n",
  "../global-ignore": "*.global\n",
  "apps/my café #1/.gitignore": "!keep.log\n!shared.txt\n/data/*\n!/data/seed.csv\n\\#notes\n",
  "apps/my café #1/secrets/.gitignore": "!*\n",
};
const NAMES = `key.p8 top.txt secrets/a/b.txt session.json a.log keep.log src/keep.log data/app.db data/seed.csv
  src/data/x.csv mine.txt shared.txt a.global #notes plain.txt`.split(/\s+/);

test("a monorepo's files are ignored just as git ignores them", () => {
  const root = join(scratchFolder(), "repo");
  const git = (...args) => execFileSync("git", args, { cwd: root, encoding: "utf8" });
  const files = NAMES.flatMap((name) => [name, `apps/my café #1/${name}`]);
  mkdirSync(root);
  git("init", "--quiet");
  git("config", "core.excludesFile", join(root, "../global-ignore"));
  for (const [file, text] of [...Object.entries(RULES), ...files.map((file) => [file, ""])]) {
    mkdirSync(dirname(join(root, file)), { recursive: true });
    writeFileSync(join(root, file), text);
  }

  const byGit = git("ls-files", "-z", "--others", "--ignored", "--exclude-standard").split("\0");
  const rules = new GitIgnore();
  expect(byGit).toContain("apps/my café #1/session.json");
  expect(files.filter((file) => rules.ignores(join(root, file)))).toEqual(files.filter((file) => byGit.includes(file)));
});
