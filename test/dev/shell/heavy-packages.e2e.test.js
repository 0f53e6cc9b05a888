import { expect, test } from "vitest";
import { card, ownLiveApp, shows } from "./support.js";

const packageOf = (name, type, code) => ({
  [`node_modules/${name}/package.json`]: JSON.stringify({ type }),
  [`node_modules/${name}/index.js`]: code,
});

const PACKAGES = {
  ...packageOf(
    "heavy",
    "module",
    `export const ballast = "${"x".repeat(400_000)}"; export let count = 0; export const bump = () => ++count;
    export default "heavy default"; document.title = "set by " + window.ranFirst;`,
  ),
  ...packageOf("common", "commonjs", 'module.exports = Object.assign(() => "called", { named: "named" });'),
  ...packageOf("later", "module", 'export { count as seen } from "heavy";'),
  ...packageOf("waits", "module", 'export const waited = await "waited";'),
};

const using = (more = "", value = "''") => ({
  body: '<script>window.ranFirst = "the page"</script>',
  script: `import heavy, { bump, count } from "heavy"; import common, { named } from "common"; ${more}
    bump(); window.facts = [heavy, count, common(), named, document.title, ${value}];`,
});

test("large packages are sent once, and behave as they do in the bundle", async () => {
  const { chat, save } = await ownLiveApp({ ...PACKAGES, "widgets/card.html": card("one", using()) });
  const view = await chat.mount("show");
  await shows(view, "one: result");
  await view.outer.evaluate(() => {
    window.largest = 0;
    addEventListener("message", ({ data }) => (window.largest = Math.max(largest, JSON.stringify(data).length)));
  });
  const expectFacts = async (label, last) => {
    await shows(view, `${label}: result`);
    expect(await view.evaluate(() => facts)).toEqual(["heavy default", 1, "called", "named", "set by the page", last]);
  };
  save("two", using());
  await expectFacts("two", "");
  expect(await view.outer.evaluate(() => largest)).toBeLessThan(20_000);

  save("three", using('import { seen } from "later";', "seen"));
  await expectFacts("three", 1);
  save("four", using('import { waited } from "waits";', "waited"));
  await expectFacts("four", "waited");
});
