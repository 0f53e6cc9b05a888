import { existsSync, readdirSync } from "node:fs";
import { join, posix } from "node:path";
import { expect, test } from "vitest";
import { repoRoot } from "../support/project.js";
import { readPage } from "./support.js";

const MANUAL = readdirSync(join(repoRoot, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const proseOf = (page) => readPage(page).replace(/^ *```[\s\S]*?^ *```$/gm, "");

/** As GitHub makes them. A repeated heading gets a number. */
function anchorsOf(page) {
  const slugs = [...proseOf(page).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return slugs.map((slug, index) => {
    const earlier = slugs.slice(0, index).filter((other) => other === slug).length;
    return earlier ? `${slug}-${earlier}` : slug;
  });
}

function relativeLinks(page, markdown = proseOf(page)) {
  const targets = [...markdown.replace(/`[^`\n]*`/g, "").matchAll(/\]\(([^)\s]+)\)/g)].map(([, target]) => target);
  return targets
    .filter((target) => !/^[a-z]+:/.test(target))
    .map((target) => {
      const [path, anchor] = target.split("#");
      return { target, anchor, file: path ? posix.join(posix.dirname(page), path) : page };
    });
}

const resolves = ({ file, anchor }) =>
  existsSync(join(repoRoot, file)) && (!anchor || anchorsOf(file).includes(anchor));

test.each(["README.md", "CHANGELOG.md", "CONTRIBUTING.md", "SECURITY.md", ...MANUAL])(
  "every relative link in %s resolves",
  (page) => {
    const broken = relativeLinks(page).filter((link) => !resolves(link));
    expect(broken.map(({ target }) => target)).toEqual([]);
  },
);

test("the README's index starts with the tutorial, and lists every page", () => {
  const [, index] = proseOf("README.md").split("## The manual");
  const listed = relativeLinks("README.md", index).map(({ file }) => file);
  expect(listed[0]).toBe("docs/tutorial.md");
  expect(listed).toEqual(expect.arrayContaining(MANUAL));
});

test.each(["CONTRIBUTING.md", "docs/architecture.md"])("every source file that %s names exists", (page) => {
  const paths = [...proseOf(page).matchAll(/`((?:[a-z-]+\/)+[\w.-]*)`/g)].map(([, path]) => path);
  const isKnown = (path) => ["", "src"].some((base) => existsSync(join(repoRoot, base, path)));
  expect(paths.filter((path) => /\.(ts|js|sh)$|\/$/.test(path) && !path.includes("NAME") && !isKnown(path))).toEqual(
    [],
  );
});
