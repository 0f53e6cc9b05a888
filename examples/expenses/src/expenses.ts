import { randomUUID } from "node:crypto";
import { database, rows } from "./database.ts";

const PAGE_SIZE = 5;
const TICKET_MS = 5 * 60_000;

export interface Expense {
  id: number;
  merchant: string;
  cents: number;
  receiptBytes: number | null;
}

export interface Page {
  expenses: Expense[];
  total: number;
  /** What to ask for to get the next page. */
  next: number | null;
}

/** A provider may deliver a charge twice. It is recorded once. */
export function recordCharge(charge: { id: string; merchant: string; cents: number }): void {
  database
    .prepare("insert into expenses (charge_id, merchant, cents) values (?, ?, ?) on conflict do nothing")
    .run([charge.id, charge.merchant, charge.cents]);
}

/** Newest first. It pages by id, so a charge that arrives meanwhile shifts nothing. */
export function pageFrom(id: number = Number.MAX_SAFE_INTEGER): Page {
  const found = rows<Expense>(
    "select id, merchant, cents, length(receipt) as receiptBytes from expenses where id <= ? order by id desc limit ?",
    id,
    PAGE_SIZE + 1,
  );
  const [{ total }] = rows<{ total: number }>("select count(*) as total from expenses");
  return { expenses: found.slice(0, PAGE_SIZE), total, next: found[PAGE_SIZE]?.id ?? null };
}

/** Gives a token that is good for one upload, or undefined if there is no such expense. */
export function issueTicket(expenseId: number): string | undefined {
  const token = randomUUID();
  database.prepare("delete from upload_tickets where expires_at < ?").run([Date.now()]);
  const { changes } = database
    .prepare("insert into upload_tickets select ?, id, ? from expenses where id = ?")
    .run([token, Date.now() + TICKET_MS, expenseId]);
  return changes > 0 ? token : undefined;
}

/** Uses the ticket up. Gives false if it is unknown, used or too old. */
export const attachReceipt = database.transaction((token: string, file: Buffer): boolean => {
  const sql = "delete from upload_tickets where token = ? and expires_at >= ? returning expense_id as id";
  const [ticket] = rows<{ id: number }>(sql, token, Date.now());
  if (ticket) database.prepare("update expenses set receipt = ? where id = ?").run([file, ticket.id]);
  return ticket !== undefined;
});
