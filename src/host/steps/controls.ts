// Finds a widget's controls as a screen reader would: by role and accessible name.
import type { Frame, Locator } from "playwright-core";

type Role = Parameters<Frame["getByRole"]>[0];

interface AriaNode {
  role: Role;
  name?: string;
  disabled?: boolean;
  children?: (AriaNode | string)[];
}

export type Control = Required<Omit<AriaNode, "children">> & { locator: Locator };

export const FIELD_ROLES: Role[] = ["textbox", "searchbox", "spinbutton", "slider", "combobox", "listbox"];
export const CLICK_ROLES: Role[] = [
  "button",
  "link",
  "checkbox",
  "radio",
  "switch",
  "tab",
  "menuitem",
  "menuitemcheckbox",
  "menuitemradio",
  "option",
  "treeitem",
  "combobox",
];

const MOST_LISTED = 40;

/** The options of a closed `<select>` are left out: they are chosen by filling it. */
function flatten(nodes: AriaNode["children"] = []): AriaNode[] {
  return nodes
    .filter((node) => typeof node !== "string")
    .flatMap((node) => [node, ...(node.role === "combobox" ? [] : flatten(node.children))]);
}

export async function listControls(frame: Frame, roles: Role[]): Promise<Control[]> {
  const nodes = flatten(await frame.locator("body").ariaSnapshotJSON()).filter(({ role }) => roles.includes(role));
  return nodes.map(({ role, name = "", disabled = false }, index) => {
    const twins = nodes.slice(0, index).filter((earlier) => earlier.role === role && earlier.name === name);
    return { role, name, disabled, locator: frame.getByRole(role, { name, exact: true }).nth(twins.length) };
  });
}

const fold = (text: string): string => text.normalize().replace(/\s+/g, " ").trim().toLowerCase();

/** Those with this very name, or else with it in other letter case, or else those whose name contains it. */
export function matchName<Item extends { name: string }>(items: Item[], wanted: string): Item[] {
  const tiers = [
    items.filter(({ name }) => name === wanted),
    items.filter(({ name }) => fold(name) === fold(wanted)),
    items.filter(({ name }) => fold(name).includes(fold(wanted))),
  ];
  return tiers.find((tier) => tier.length > 0) ?? [];
}

/** `NAME[2]` is the second of those that match NAME. */
export function matchControls(controls: Control[], wanted: string): Control[] {
  const matches = matchName(controls, wanted);
  const [, name, number] = /^(.+)\[([1-9]\d*)\]$/.exec(wanted) ?? [];
  if (matches.length > 0 || name === undefined) return matches;
  return matchName(controls, name).slice(Number(number) - 1, Number(number));
}

export function describeControl({ role, name, disabled }: Control): string {
  return `${role} ${name ? `"${name}"` : "with no name"}${disabled ? " (disabled)" : ""}`;
}

export function listLines(lines: string[]): string {
  const rest = lines.length > MOST_LISTED ? [`and ${lines.length - MOST_LISTED} more`] : [];
  return [...lines.slice(0, MOST_LISTED), ...rest].map((line) => `\n  ${line}`).join("");
}
