import { useHostContext } from "create-mcp-app/react";
import type { ReactNode } from "react";
import type { Expense } from "../../src/expenses.ts";

export function Row({ expense, onFile }: { expense: Expense; onFile(file: File): void }): ReactNode {
  const { locale } = useHostContext();
  const amount = new Intl.NumberFormat(locale, { style: "currency", currency: "USD" }).format(expense.cents / 100);

  function take(input: HTMLInputElement): void {
    const [file] = input.files ?? [];
    // So that the same file can be chosen again after a failure.
    input.value = "";
    if (file) onFile(file);
  }

  return (
    <li>
      <span>{expense.merchant}</span>
      <b>{amount}</b>
      {expense.receiptBytes === null ? (
        <label>
          Add receipt
          <input type="file" aria-label={`Add receipt for ${expense.merchant}`} onChange={(e) => take(e.target)} />
        </label>
      ) : (
        <em>Has a receipt</em>
      )}
    </li>
  );
}
