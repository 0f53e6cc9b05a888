import type { Command } from "commander";

export function registerScreenshot(_program: Command): void {}
