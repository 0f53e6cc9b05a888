import { useWidget, useWidgetState } from "create-mcp-app/react";
import type { ToolOutput } from "create-mcp-app/widget";
import { type ReactNode, useState } from "react";
import type { listExpenses, showExpenses } from "../../src/tools/expenses.ts";
import type { startUpload } from "../../src/tools/receipts.ts";
import { Row } from "./row.tsx";

type Page = ToolOutput<typeof listExpenses>;

const MOST_BYTES = 10_000_000;

export function Expenses(): ReactNode {
  const widget = useWidget<typeof showExpenses, typeof listExpenses | typeof startUpload>();
  const { data, message } = useWidgetState<typeof showExpenses>();
  // `starts` holds the id at which each page after the first began.
  const [turned, setTurned] = useState<{ page?: Page; starts: number[] }>({ starts: [] });
  const [problem, setProblem] = useState("");
  const { page = data, starts } = turned;
  if (!page) return <p role="status">{message}</p>;

  async function turnTo(path: number[]): Promise<void> {
    setTurned({ page: await widget.callTool("list_expenses", { from: path.at(-1) }), starts: path });
  }

  async function attach(expenseId: number, file: File): Promise<void> {
    if (file.size > MOST_BYTES) throw new Error("That file is over 10 MB.");
    const { url } = await widget.callTool("start_upload", { expenseId });
    const response = await fetch(url, { method: "PUT", body: file });
    if (!response.ok) throw new Error(await response.text());
    await turnTo(starts);
  }

  function attempt(work: Promise<void>): void {
    setProblem("");
    work.catch((error: Error) => setProblem(error.message));
  }

  const { expenses, total, next } = page;
  return (
    <>
      <h1>Card expenses</h1>
      <ul>
        {expenses.map((expense) => (
          <Row key={expense.id} expense={expense} onFile={(file) => attempt(attach(expense.id, file))} />
        ))}
      </ul>
      <p role="alert">{problem}</p>
      <nav>
        <span role="status">
          Page {starts.length + 1} · {total} in all
        </span>
        <button type="button" disabled={starts.length === 0} onClick={() => attempt(turnTo(starts.slice(0, -1)))}>
          Newer
        </button>
        <button type="button" disabled={!next} onClick={() => next && attempt(turnTo([...starts, next]))}>
          Older
        </button>
      </nav>
    </>
  );
}
