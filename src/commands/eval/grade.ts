import type { Tool } from "@modelcontextprotocol/client";
import { AjvJsonSchemaValidator } from "@modelcontextprotocol/client/validators/ajv";
import { isRecord } from "../../diagnostics/shape.ts";
import type { Arguments } from "../../host/call/record.ts";
import { EARLY_ENDINGS, type ModelReply, replyText, type ToolUse, toolUses } from "../../host/model/messages.ts";

/** What the model did with a prompt once. */
export interface Run {
  passed: boolean;
  /** Why it didn't pass. */
  reason?: string;
  calls: { tool: string; arguments: Arguments }[];
  text: string;
}

const MAX_QUOTE = 120;

function quote(value: unknown): string {
  const json = JSON.stringify(value);
  return json.length > MAX_QUOTE ? `${json.slice(0, MAX_QUOTE)}…` : json;
}

/** Text may differ in letter case and in the space around it, and an object may have more keys. */
function matches(given: unknown, wanted: unknown): boolean {
  const plain = (text: string): string => text.normalize().trim().toLowerCase();
  if (typeof wanted === "string") return typeof given === "string" && plain(given) === plain(wanted);
  if (Array.isArray(wanted)) {
    return (
      Array.isArray(given) && given.length === wanted.length && wanted.every((item, at) => matches(given[at], item))
    );
  }
  if (!isRecord(wanted)) return given === wanted;
  return isRecord(given) && Object.entries(wanted).every(([key, value]) => matches(given[key], value));
}

/** Throws if the tool's schema can't be compiled. */
export function createGrader({ name, inputSchema }: Tool, wanted: Arguments): (reply: ModelReply) => Run {
  const validate = new AjvJsonSchemaValidator().getValidator(inputSchema as object);

  function mismatch({ input, unreadableInput }: ToolUse): string | undefined {
    if (unreadableInput !== undefined) return `wrote arguments that are not a JSON object: ${quote(unreadableInput)}`;
    const { valid, errorMessage } = validate(input);
    if (!valid) return `gave arguments that the schema refuses: ${errorMessage}`;
    for (const [key, value] of Object.entries(wanted)) {
      const property = inputSchema.properties?.[key];
      const given = key in input ? input[key] : isRecord(property) ? property.default : undefined;
      if (matches(given, value)) continue;
      return key in input ? `gave ${key} as ${quote(given)}, not ${quote(value)}` : `left out ${key}`;
    }
    return undefined;
  }

  function reasonOf(reply: ModelReply): string | undefined {
    if (reply.ending !== "complete") return `stopped early. ${EARLY_ENDINGS[reply.ending]}`;
    const uses = toolUses(reply);
    if (uses.length === 0) return `called no tool, and said ${quote(replyText(reply))}`;
    const mismatches = uses.filter((use) => use.name === name).map(mismatch);
    if (mismatches.length === 0) return `chose ${uses.map((use) => use.name).join(", ")}`;
    return mismatches.includes(undefined) ? undefined : mismatches[0];
  }

  return (reply) => {
    const reason = reasonOf(reply);
    const calls = toolUses(reply).map((use) => ({ tool: use.name, arguments: use.input }));
    return { passed: reason === undefined, reason, calls, text: replyText(reply) };
  };
}
