import { test } from "vitest";
import { passesThrough } from "./pass-through.js";

test.each([
  ["Express with SDK 1.x", "v1", "HTTP"],
  ["SDK v2 on stdio", "modern", "HTTP"],
  ["SDK v2 over HTTP", "modern", "stdio"],
])("all of %s reaches a %s client over %s, before and after a restart", passesThrough);
