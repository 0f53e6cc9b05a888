import { signal } from "@preact/signals";

/** Something that would spend the user's tokens or change their data, and so waits for Allow. */
export interface Approval {
  id: number;
  question: string;
  /** Exactly what would be sent. */
  detail?: string;
  answer(isAllowed: boolean): void;
}

export const approvals = signal<Approval[]>([]);

let lastId = 0;

export async function approve(asked: Pick<Approval, "question" | "detail">, withdrawn: AbortSignal): Promise<boolean> {
  if (withdrawn.aborted) return false;
  const id = ++lastId;
  const isAllowed = await new Promise<boolean>((answer) => {
    approvals.value = [...approvals.peek(), { ...asked, id, answer }];
    withdrawn.addEventListener("abort", () => answer(false));
  });
  approvals.value = approvals.peek().filter((approval) => approval.id !== id);
  return isAllowed;
}
