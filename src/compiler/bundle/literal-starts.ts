import { type ParserPlugin, parse } from "@babel/parser";
import type { Loader } from "esbuild";

const SYNTAX: Partial<Record<Loader, ParserPlugin[]>> = {
  jsx: ["jsx"],
  ts: ["typescript"],
  tsx: ["typescript", "jsx"],
};

/** Where the string literals of a script start. Only a parser can tell one from the same letters in other text. */
export function literalStarts(source: string, loader: Loader): Set<number> {
  const plugins: ParserPlugin[] = ["decorators", ...(SYNTAX[loader] ?? [])];
  try {
    const tokens = parse(source, { sourceType: "module", tokens: true, errorRecovery: true, plugins }).tokens ?? [];
    return new Set(
      tokens.filter(({ type }) => type.label === "string" || type.label === "`").map(({ start }) => start),
    );
  } catch (error) {
    // esbuild then reports it, in the same form as any other.
    if (error instanceof SyntaxError) return new Set();
    throw error;
  }
}
