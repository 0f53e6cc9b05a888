// Follows https://console.spec.whatwg.org, with Chromium's wording.
import type { PageReport, Reporter } from "../../diagnostics/rules/page-rules.ts";
import { describe, describeAsJson, preview, truncate } from "./describe.ts";
import { reportLogged } from "./watch-errors.ts";

type Line = Omit<PageReport & { kind: "console" }, "kind">;

const MAX_LINE = 100_000;
const MAX_ROWS = 100;
/** ext-apps traces every bridge message at the debug level. */
const BRIDGE_TRACE = /^(Parsed message|Sending message|Ignoring )/;

const numeric = (parse: (text: string) => number) => (value: unknown) =>
  preview(typeof value === "symbol" ? Number.NaN : parse(String(value)));

const SPECIFIERS: Record<string, (value: unknown) => string> = {
  "%s": String,
  "%d": numeric((text) => Number.parseInt(text, 10)),
  "%i": numeric((text) => Number.parseInt(text, 10)),
  "%f": numeric(Number.parseFloat),
  "%o": preview,
  "%O": preview,
  "%c": () => "",
};

function format(values: unknown[], show: (value: unknown) => string = describe): string {
  const [first, ...rest] = values;
  if (typeof first !== "string" || rest.length === 0) return values.map(show).join(" ");
  const filled = first.replace(/%[sdifoOc%]/g, (specifier) => {
    if (specifier === "%%") return "%";
    return rest.length > 0 ? (SPECIFIERS[specifier]?.(rest.shift()) ?? "") : specifier;
  });
  return [filled, ...rest.map(show)].join(" ");
}

const isObject = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

function table(data: unknown, wanted: unknown): string {
  const entries = isObject(data) ? Object.entries(data) : [];
  if (entries.length === 0) return describe(data);
  const records = entries
    .slice(0, MAX_ROWS)
    .map(([index, row]) => ({ index, cells: isObject(row) ? row : ({ Value: row } as Record<string, unknown>) }));
  const columns = Array.isArray(wanted)
    ? wanted.map(String)
    : [...new Set(records.flatMap(({ cells }) => Object.keys(cells)))];
  const head = ["(index)", ...columns];
  const rows = [
    head,
    ...records.map(({ index, cells }) => [index, ...columns.map((key) => (key in cells ? preview(cells[key]) : ""))]),
  ];
  const widths = head.map((_title, column) => Math.max(...rows.map((row) => row[column]?.length ?? 0)));
  const lines = rows.map((row) => row.map((cell, column) => cell.padEnd(widths[column] ?? 0)).join("  "));
  if (entries.length > MAX_ROWS) lines.push(`… (${entries.length - MAX_ROWS} more rows)`);
  return lines.map((line) => line.trimEnd()).join("\n");
}

const log = (text: string): Line => ({ level: "log", text });
const warn = (text: string): Line => ({ level: "warn", text });

/** What each method prints, if anything. */
function createMethods(): Record<string, (...values: unknown[]) => Line | undefined> {
  const counts = new Map<string, number>();
  const timers = new Map<string, number>();
  const plain =
    (level: Line["level"]) =>
    (...values: unknown[]): Line | undefined =>
      values.length > 0
        ? { level, text: format(values), asJson: truncate(format(values, describeAsJson), MAX_LINE) }
        : undefined;
  const group = (...values: unknown[]): Line => log(format(values) || "console.group");

  function timeLog(label: unknown = "default", ...values: unknown[]): Line {
    const started = timers.get(String(label));
    if (started === undefined) return warn(`Timer '${label}' does not exist`);
    return log([`${label}: ${(performance.now() - started).toFixed(1)} ms`, ...values.map(describe)].join(" "));
  }

  return {
    log: plain("log"),
    info: plain("info"),
    warn: plain("warn"),
    error: plain("error"),
    debug: (...values) =>
      typeof values[0] === "string" && BRIDGE_TRACE.test(values[0]) ? undefined : plain("debug")(...values),
    dir: (value) => log(describe(value)),
    dirxml: plain("log"),
    table: (data, columns) => log(table(data, columns)),
    trace: (...values) => ({ ...log(format(values) || "console.trace"), isTrace: true }),
    assert: (holds, ...values) =>
      holds ? undefined : { level: "error", text: `Assertion failed: ${format(values) || "console.assert"}` },
    group,
    groupCollapsed: group,
    groupEnd: () => undefined,
    count(label = "default") {
      const count = (counts.get(String(label)) ?? 0) + 1;
      counts.set(String(label), count);
      return log(`${label}: ${count}`);
    },
    countReset: (label = "default") =>
      counts.delete(String(label)) ? undefined : warn(`Count for '${label}' does not exist`),
    time(label = "default") {
      if (timers.has(String(label))) return warn(`Timer '${label}' already exists`);
      timers.set(String(label), performance.now());
      return undefined;
    },
    timeLog,
    timeEnd(label = "default") {
      const line = timeLog(label);
      timers.delete(String(label));
      return line;
    },
  };
}

export function watchConsole(report: Reporter): void {
  let depth = 0;
  for (const [name, lineFor] of Object.entries(createMethods())) {
    const original = Reflect.get(console, name);
    Reflect.set(console, name, (...values: unknown[]): void => {
      original.apply(console, values);
      const line = lineFor(...values);
      const indent = "  ".repeat(depth);
      if (name.startsWith("group")) depth = Math.max(0, depth + (name === "groupEnd" ? -1 : 1));
      if (!line) return;
      const { stack } = new Error();
      report({ kind: "console", ...line, text: truncate(line.text, MAX_LINE).replace(/^/gm, indent), stack });
      const [_here, caller] = stack?.match(/.+:\d+:\d+/g) ?? [];
      if (name === "error") reportLogged(report, values, caller);
    });
  }
}
