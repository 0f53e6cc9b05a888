// Random schemas, each with a value that it allows and the way that a person would enter that value.
import fc from "fast-check";

const KEYS = ["a", "id", "a/b", "~0", "é ü", "100%", "constructor", "type"];
const TEXTS = ["", "1.10", "null", " padded ", "007", '"quoted"', "two\nlines", "12345678901234567890"];

const typed = (schema, text, value) => ({ schema, value, entry: text === "" ? { empty: true } : { text } });
const text = fc
  .oneof(fc.constantFrom(...TEXTS), fc.string({ unit: "grapheme", maxLength: 4 }))
  .map((value) => typed({ type: "string" }, value, value));
const number = fc
  .oneof(fc.maxSafeInteger(), fc.double({ noNaN: true, noDefaultInfinity: true }))
  .map((value) => typed({ type: "number" }, String(value), value + 0));
const anything = fc
  .jsonValue({ maxDepth: 1 })
  .map((value) => JSON.stringify(value))
  .map((json) => typed({}, json, JSON.parse(json)));
const flag = fc.boolean().map((value) => ({ schema: { type: "boolean" }, value, entry: { option: value ? 0 : 1 } }));
const CHOICES = ["1", 1, null, "null", ""];
const choice = fc.nat(4).map((option) => ({ schema: { enum: CHOICES }, value: CHOICES[option], entry: { option } }));
const ticks = fc.shuffledSubarray(["x", "y", "z"], { minLength: 1 }).map((value) => ({
  schema: { type: "array", items: { enum: ["x", "y", "z"] } },
  value,
  entry: { ticks: value },
}));

const keyed = (member) =>
  fc.uniqueArray(fc.tuple(fc.constantFrom(...KEYS), member), { maxLength: 3, selector: ([key]) => key });
const pluck = (members, part) => Object.fromEntries(members.map(([key, member]) => [key, member[part]]));

const objectOf = (member) =>
  fc.tuple(keyed(member), fc.boolean()).map(([members, isRequired]) => ({
    schema: {
      type: "object",
      properties: { ...pluck(members, "schema"), unset: { type: ["string", "null"] } },
      required: isRequired ? members.map(([key]) => key) : [],
      additionalProperties: false,
    },
    value: pluck(members, "value"),
    entry: { keys: members.map(([key, { entry }]) => [key, entry]) },
  }));

const recordOf = (member) =>
  fc.tuple(fc.subarray(KEYS, { maxLength: 2 }), member).map(([keys, { schema, value, entry }]) => ({
    schema: { type: "object", additionalProperties: schema },
    value: Object.fromEntries(keys.map((key) => [key, value])),
    entry: { newKeys: keys.map((key) => [key, entry]) },
  }));

const tupleOf = (member) =>
  fc.array(member, { minLength: 1, maxLength: 3 }).map((items) => ({
    schema: { type: "array", prefixItems: items.map(({ schema }) => schema) },
    value: items.map(({ value }) => value),
    entry: { items: items.map(({ entry }) => entry) },
  }));

const listOf = (member) =>
  fc.tuple(member, fc.nat(2)).map(([{ schema, value, entry }, length]) => ({
    schema: { type: "array", items: schema },
    value: Array(length).fill(value),
    entry: { items: Array(length).fill(entry) },
  }));

const NULL = { schema: { type: "null" }, value: null, entry: { option: 0 } };

const unionOf = (...members) =>
  fc.tuple(fc.tuple(...members), fc.nat(members.length - 1)).map(([variants, variant]) => ({
    schema: { anyOf: variants.map(({ schema }) => schema) },
    value: variants[variant].value,
    entry: { variant, ...variants[variant].entry },
  }));

/** The variants' keys differ, so that switching keeps none. */
const taggedUnionOf = (member) =>
  fc.tuple(fc.tuple(member, member), fc.nat(1)).map(([members, variant]) => ({
    schema: {
      oneOf: members.map(({ schema }, index) => ({
        allOf: [
          { type: "object", properties: { kind: { const: `k${index}` } }, required: ["kind"] },
          { properties: { [`field${index}`]: schema }, required: [`field${index}`] },
        ],
      })),
    },
    value: { kind: `k${variant}`, [`field${variant}`]: members[variant].value },
    entry: { variant, keys: [[`field${variant}`, members[variant].entry]] },
  }));

function caseOf(depth) {
  const scalars = [text, number, anything, flag, choice, ticks, unionOf(text, number, fc.constant(NULL))];
  if (depth === 0) return fc.oneof(...scalars);
  const inner = caseOf(depth - 1);
  const containers = [
    objectOf(inner),
    recordOf(inner),
    tupleOf(inner),
    listOf(fc.oneof(text, number, objectOf(inner))),
  ];
  const unions = [taggedUnionOf(inner), unionOf(fc.constant(NULL), objectOf(inner), tupleOf(inner), text)];
  return fc.oneof(fc.oneof(...scalars), ...containers, ...unions);
}

export const argumentCase = fc.oneof({ arbitrary: objectOf(caseOf(2)), weight: 3 }, taggedUnionOf(caseOf(1)));

/** Runs in the page, and works the form's controls as the entry says. */
export async function enter(form, rootEntry) {
  const drawn = () => new Promise((resolve) => setTimeout(resolve));
  const button = (scope, start) =>
    [...scope.children].find((child) => child.matches("button") && child.textContent.startsWith(start));
  const fields = (scope) => [...scope.querySelectorAll(":scope > .field")];

  async function set(control, value) {
    control.value = value;
    control.dispatchEvent(new Event(control.matches("select") ? "change" : "input", { bubbles: true }));
    await drawn();
  }
  async function click(control) {
    control?.click();
    await drawn();
  }
  async function fillGroup(group, { keys = [], newKeys = [], items = [], ticks = [] }) {
    await click(button(group, "Set "));
    for (const [key, entry] of keys)
      await fill(
        fields(group).find((field) => field.firstChild.textContent === key),
        entry,
      );
    for (const [key, entry] of newKeys) {
      await click(button(group, "Add to "));
      await set(group.querySelector(":scope > .new-key input"), key);
      await click(group.querySelector(":scope > .new-key button"));
      await fill(fields(group).at(-1), entry);
    }
    for (const entry of items) {
      await click(button(group, "Add to "));
      await fill(fields(group).at(-1), entry);
    }
    for (const tick of ticks)
      await click([...group.querySelectorAll("label")].find((label) => label.textContent === tick));
  }
  async function fill(field, entry) {
    const own = (selector) => field.querySelector(`:scope > ${selector}`);
    if ("variant" in entry) await set(own(".corner select"), entry.variant);
    if ("empty" in entry) await click(button(field, "Send empty"));
    else if ("text" in entry) await set(own("textarea"), entry.text);
    else if ("option" in entry) await set(own("select"), entry.option);
    else await fillGroup(own("fieldset > .nested"), entry);
  }

  if ("variant" in rootEntry) await set(form.querySelector(":scope > select"), rootEntry.variant);
  await fillGroup(form, rootEntry);
}
