import type { App } from "@modelcontextprotocol/ext-apps";
import { connectWidget } from "../core/index.ts";
import { bindHooks, type UseWidget } from "./runtime.ts";

export * from "./common.ts";
export const useWidget: UseWidget<App> = bindHooks<App>(connectWidget);
