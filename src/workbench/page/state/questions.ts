import type { ElicitRequest, ElicitResult } from "@modelcontextprotocol/client";
import { signal } from "@preact/signals";

export interface Question {
  id: number;
  params: ElicitRequest["params"];
  answer(result: ElicitResult): void;
}

/** The server's open questions. The first is on screen. */
export const questions = signal<Question[]>([]);

let lastId = 0;

export function ask(params: Question["params"], withdrawn: AbortSignal): Promise<ElicitResult> {
  const id = ++lastId;
  return new Promise<ElicitResult>((answer) => {
    questions.value = [...questions.value, { id, params, answer }];
    withdrawn.addEventListener("abort", () => answer({ action: "cancel" }));
  }).finally(() => {
    questions.value = questions.value.filter((question) => question.id !== id);
  });
}
