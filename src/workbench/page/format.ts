import type { CallToolResult } from "@modelcontextprotocol/client";
import { jsonOrPreview } from "../../host/probe/describe.ts";

/** The result as the tool gave it, without what the protocol adds to every reply. */
export function ownResult({ _meta = {}, ...result }: CallToolResult): CallToolResult {
  const own = Object.entries(_meta).filter(([key]) => !key.startsWith("io.modelcontextprotocol/"));
  return own.length > 0 ? { ...result, _meta: Object.fromEntries(own) } : result;
}

export function pretty(value: unknown): string {
  return value === undefined ? "" : jsonOrPreview(value, 2);
}

export function duration(milliseconds: number): string {
  return milliseconds < 1000 ? `${Math.round(milliseconds)} ms` : `${(milliseconds / 1000).toFixed(1)} s`;
}

export function count(value: number): string {
  return value.toLocaleString("en-US");
}

export function plural(value: number, noun: string): string {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** Turns `2026-09` into `September 2026`. */
export function monthName(month: string): string {
  return new Date(month).toLocaleDateString("en-US", { month: "long", year: "numeric", timeZone: "UTC" });
}
