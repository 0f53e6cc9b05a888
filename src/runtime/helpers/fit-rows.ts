import type { CallToolResult } from "@modelcontextprotocol/server";
import { HOST_LIMITS } from "../../protocol/constants.ts";
import { withJsonMirror } from "../results/mirror.ts";

/** Room for what the protocol adds to a result: its type, and the server's name and version. */
const PROTOCOL_CHARACTERS = 256;

export interface FitOptions<Column> {
  /** The columns to keep when the whole rows don't fit. */
  columns?: readonly Column[];
  /** Characters of JSON. Default: 130,000, which Claude passes whole. */
  budget?: number;
  /** False for a tool with `mirror: false` or an app-only tool, whose data is sent once rather than twice. */
  mirror?: boolean;
}

export interface Fit<Row> {
  rows: Row[];
  /** How many rows were left off the end. */
  dropped: number;
  /** Whether the rows hold only the named columns. */
  narrowed: boolean;
}

/**
 * The fullest result that stays in budget: all rows whole, else only their named columns, else fewer of those.
 * `toResult` runs several times, and what it returns is measured as it would be sent.
 *
 * @example
 * return fitRows(orders, { columns: ["id", "total"] }, ({ rows, dropped }) => ({
 *   content: [{ type: "text", text: `Showing ${rows.length} orders; ${dropped} more are left out.` }],
 *   structuredContent: { orders: rows, dropped },
 * }));
 */
export function fitRows<Row extends object, Result extends CallToolResult, Column extends keyof Row = keyof Row>(
  rows: readonly Row[],
  { columns, budget = HOST_LIMITS.safeResultCharacters, mirror = true }: FitOptions<Column>,
  toResult: (fit: Fit<Pick<Row, Column> & Partial<Row>>) => Result,
): Result {
  function attempt(from: readonly object[], count: number): Result | undefined {
    const kept = from.slice(0, count) as Row[];
    const result = toResult({ rows: kept, dropped: rows.length - count, narrowed: from !== rows });
    if (result instanceof Promise) throw new TypeError("fitRows cannot measure a promise: don't make toResult async.");
    const size = JSON.stringify(mirror ? withJsonMirror(result) : result).length;
    return size + PROTOCOL_CHARACTERS <= budget ? result : undefined;
  }
  const narrow = (row: Row): object =>
    Object.fromEntries((columns ?? []).filter((key) => key in row).map((key) => [key, row[key]]));

  const whole = attempt(rows, rows.length);
  if (whole) return whole;
  const narrowest = columns ? rows.map(narrow) : rows;
  const complete = columns && attempt(narrowest, rows.length);
  if (complete) return complete;

  let best = attempt(narrowest, 0);
  if (!best) throw new RangeError(`fitRows: even without rows, the result is over its budget of ${budget} characters.`);
  for (let fits = 0, tooMany = rows.length; tooMany - fits > 1; ) {
    const count = Math.floor((fits + tooMany) / 2);
    const result = attempt(narrowest, count);
    if (result) [best, fits] = [result, count];
    else tooMany = count;
  }
  return best;
}
