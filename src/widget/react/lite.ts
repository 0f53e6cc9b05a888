import { connectWidget, type LiteApp } from "../lite/index.ts";
import { bindHooks, type UseWidget } from "./runtime.ts";

export * from "./common.ts";
export const useWidget: UseWidget<LiteApp> = bindHooks<LiteApp>(connectWidget);
