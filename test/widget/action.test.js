import { expect, test } from "vitest";
import { z } from "zod";
import { readFieldErrors } from "../../src/client/widget/field-errors.ts";
import { hostFor } from "../host/support.js";
import { resultWith, widgetRunning } from "./support.js";
