import { resolve } from "node:path";
import { confirm, isCancel, select, text } from "@clack/prompts";
import { UserError } from "../support/user-error.ts";
import { findConflicts } from "./edit/write-files.ts";
import { INTERRUPTED } from "./packages/install.ts";
import type { PackageManager } from "./packages/package-manager.ts";
import { DEFAULT_STARTER, listStarters, readTemplate, type Starter } from "./templates/templates.ts";

export const DEFAULT_FOLDER = "my-mcp-app";

export function canAsk(yes: boolean | undefined): boolean {
  return !yes && Boolean(process.stdin.isTTY && process.stdout.isTTY);
}

async function answer<Value>(question: Promise<Value>): Promise<Exclude<Value, symbol>> {
  const value = await question;
  if (isCancel(value)) throw new UserError("Cancelled. Nothing was written.", INTERRUPTED);
  return value as Exclude<Value, symbol>;
}

function folderProblem(folder: string): string | undefined {
  try {
    const [conflict] = findConflicts(resolve(folder), readTemplate("base").keys());
    return conflict && `${folder} already has ${conflict}. Choose another folder.`;
  } catch (error) {
    return (error as Error).message;
  }
}

export async function askFolder(): Promise<string> {
  const orDefault = (typed = ""): string => typed.trim() || DEFAULT_FOLDER;
  const question = text({
    message: "Which folder?",
    placeholder: DEFAULT_FOLDER,
    defaultValue: DEFAULT_FOLDER,
    validate: (typed) => folderProblem(orDefault(typed)),
  });
  return orDefault(await answer(question));
}

export function askStarter(starters: Starter[] = listStarters()): Promise<string> {
  const options = starters.map(({ name, description }) => ({
    value: name,
    label: name.padEnd(12) + description,
  }));
  return answer(select({ message: "Which starter?", options, initialValue: DEFAULT_STARTER }));
}

export function askTailwind(): Promise<boolean> {
  return answer(confirm({ message: "Add Tailwind CSS?", initialValue: false }));
}

export function askInstall(manager: PackageManager): Promise<boolean> {
  return answer(confirm({ message: `Install the dependencies with ${manager}?` }));
}
