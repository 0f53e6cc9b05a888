import { stripVTControlCharacters } from "node:util";

/** Text from a server or a widget, without terminal control characters. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(/[^\P{Cc}\n\t]/gu, "");
}
