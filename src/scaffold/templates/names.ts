import { UserError } from "../../support/user-error.ts";

/** Hosts allow a tool 64 characters, and a starter's helper tools add a suffix. */
const MAX_NAME = 48;
const MAX_PACKAGE_NAME = 214;

const unaccented = (text: string): string => text.normalize("NFKD").replace(/\p{Mark}/gu, "");
const wordsOf = (text: string): string[] => text.toLowerCase().match(/[a-z\d]+/g) ?? [];

export const kebabCase = (text: string): string => wordsOf(text).join("-");
export const snakeCase = (text: string): string => wordsOf(text).join("_");
export const camelCase = (text: string): string =>
  kebabCase(text).replace(/-(.)/g, (_dash, letter: string) => letter.toUpperCase());

/** A name that npm accepts, for a folder of any name. */
export function packageNameFor(folder: string): string {
  return kebabCase(unaccented(folder).slice(0, MAX_PACKAGE_NAME)) || "my-mcp-app";
}

/** The kebab-case form of the name given to `mcp-app add`. */
export function parseWidgetName(name: string): string {
  const plain = unaccented(name).trim();
  if (!/^[a-z][\w -]*$/i.test(plain)) {
    throw new UserError(
      `${JSON.stringify(name)} cannot name a tool. Start with a letter, and use only Latin letters, digits, spaces, "-" and "_", as in sales-chart.`,
    );
  }
  const kebab = kebabCase(plain.replace(/([a-z\d])([A-Z])/g, "$1 $2"));
  if (kebab.length > MAX_NAME) {
    throw new UserError(`The name has ${kebab.length} characters. Give one of at most ${MAX_NAME}.`);
  }
  return kebab;
}
