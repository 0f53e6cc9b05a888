import { WORKER_TYPE } from "../../protocol/constants.ts";
import { FILES_FOLDER } from "../../protocol/served-files.ts";
import type { Mistake } from "../finding.ts";
import { cspViolation } from "./url-rules.ts";

/** What shows in a document that it holds such code, and the violation that running it would be. */
const KINDS = [
  {
    name: "a worker",
    sign: new RegExp(WORKER_TYPE),
    directive: "worker-src",
    blocked: "blob",
    sourceText: ["?worker", "Worker("],
  },
  {
    name: "WebAssembly",
    sign: new RegExp(`data:application/wasm|/${FILES_FOLDER}/[\\w.-]+\\.wasm\\b`),
    directive: "script-src",
    blocked: "wasm-eval",
    sourceText: [".wasm"],
  },
];

/** Read from the document, since a widget may start such code only on a click. */
export function* inlinedCodeMistakes(html: string): Generator<Mistake> {
  for (const { name, sign, directive, blocked, sourceText } of KINDS) {
    if (!sign.test(html)) continue;
    const { fix, hosts, failureKey } = cspViolation(directive, blocked);
    const cause = `It holds ${name}, which only some hosts run.`;
    yield { rule: "unportable-code", severity: "warning", cause, fix, hosts, sourceText, predictsFailure: failureKey };
  }
}
