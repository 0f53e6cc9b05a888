import { stripVTControlCharacters } from "node:util";

/** Text from a server or a widget, made unable to steer the terminal. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
