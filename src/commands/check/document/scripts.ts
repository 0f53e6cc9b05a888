import { parse } from "@babel/parser";
import type { File, Node } from "@babel/types";
import { PLACEHOLDER_PATTERN } from "../../../rules/constants.ts";
import { isRecord } from "../../../rules/shape.ts";
import type { Reference } from "../../../rules/url-rules.ts";

/** Parsing a large bundle takes a while, so it is done only where this finds a candidate. */
const MAY_LOAD = /\b(?:fetch|WebSocket|EventSource|import)\s*\(\s*["'`]|\b(?:from|import)\s*["'](?:https?:|\.{0,2}\/)/;
const CONNECTORS = ["fetch", "WebSocket", "EventSource"];

function syntaxOf(code: string): File | undefined {
  try {
    return parse(code, {
      sourceType: "unambiguous",
      errorRecovery: true,
      createImportExpressions: true,
      attachComment: false,
    });
  } catch {
    // The run in the browser reports a syntax error.
    return undefined;
  }
}

function* nodesOf(file: File): Generator<Node> {
  const pending: unknown[] = [file.program];
  for (const value of pending) {
    if (isRecord(value) && typeof value.type === "string") yield value as unknown as Node;
    else if (!Array.isArray(value)) continue;
    for (const inner of Object.values(value as object)) if (inner && typeof inner === "object") pending.push(inner);
  }
}

/** A URL as far as the source spells it out, if that includes its whole origin. */
function literalUrl(node: Node | null | undefined): string | undefined {
  if (node?.type === "StringLiteral") return node.value;
  if (node?.type !== "TemplateLiteral") return undefined;
  const head = node.quasis[0]?.value.cooked ?? "";
  return node.expressions.length === 0 || /^(\w+:\/\/[^/]+\/|\.{0,2}\/\w)/.test(head) ? head : undefined;
}

function referenceIn(node: Node): Partial<Reference> | undefined {
  if (node.type === "ImportDeclaration" || node.type === "ImportExpression") {
    const url = literalUrl(node.source);
    // A bare name is the import map's business.
    if (!/^(\w+:|\.{0,2}\/)/.test(url ?? "")) return undefined;
    return { url, directive: "script-src", holder: "An import", isCertain: node.type === "ImportDeclaration" };
  }
  if (node.type !== "CallExpression" && node.type !== "NewExpression") return undefined;
  if (node.callee.type !== "Identifier" || !CONNECTORS.includes(node.callee.name)) return undefined;
  return {
    url: literalUrl(node.arguments[0]),
    directive: "connect-src",
    holder: `${node.callee.name}()`,
    isCertain: false,
  };
}

/** The URLs that a script imports or connects to. One that merely stands in a string or a comment is no reference. */
export function* scriptReferences(code: string): Generator<Reference> {
  const file = MAY_LOAD.test(code) ? syntaxOf(code) : undefined;
  for (const node of file ? nodesOf(file) : []) {
    const reference = referenceIn(node);
    if (reference?.url) yield reference as Reference;
  }
}

export function hasPlaceholder(code: string): boolean {
  const comments = PLACEHOLDER_PATTERN.test(code) ? syntaxOf(code)?.comments : undefined;
  return Boolean(
    comments?.some(({ type, value }) => type === "CommentBlock" && PLACEHOLDER_PATTERN.test(`/*${value}*/`)),
  );
}
