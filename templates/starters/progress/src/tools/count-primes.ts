import { randomUUID } from "node:crypto";
import { setTimeout as pause } from "node:timers/promises";
import { defineTool } from "create-mcp-app/server";
import { z } from "zod";

const BATCH = 50_000;
const MAX_RUNNING = 10;
const KEEP_MS = 60 * 60_000;

const job = z.object({
  id: z.string(),
  state: z.enum(["running", "done", "cancelled", "failed"]),
  done: z.int(),
  total: z.int(),
  primes: z.int(),
});
type Job = z.infer<typeof job>;

// In memory, which suits one process. With several copies of the server, use your database or queue.
const jobs = new Map<string, Job>();

function isPrime(number: number): boolean {
  for (let divisor = 2; divisor * divisor <= number; divisor++) if (number % divisor === 0) return false;
  return number > 1;
}

/** The sample work. It pauses between batches, so that the server can answer and a cancel takes effect. */
async function work(job: Job): Promise<void> {
  while (job.state === "running") {
    const end = Math.min(job.done + BATCH, job.total);
    while (job.done < end) if (isPrime(++job.done)) job.primes++;
    if (job.done === job.total) job.state = "done";
    else await pause(50);
  }
}

function find(id: string): Job {
  const job = jobs.get(id);
  if (!job) throw new Error("This job is no longer known. Start it again.");
  return job;
}

function answer(job: Job) {
  const text = `The job is ${job.state}. Checked: ${job.done} of ${job.total}. Primes found: ${job.primes}.`;
  return { content: [{ type: "text" as const, text }], structuredContent: { ...job } };
}

export const countPrimes = defineTool({
  name: "count_primes",
  title: "Count primes",
  description: "Starts counting the primes up to a number, and shows a progress widget in which the user can cancel.",
  inputSchema: z.object({ upTo: z.int().min(1).max(50_000_000) }),
  outputSchema: job,
  annotations: {
    title: "Count primes",
    readOnlyHint: false,
    destructiveHint: false,
    idempotentHint: false,
    openWorldHint: false,
  },
  widget: "progress",
  async handler({ upTo }, ctx) {
    const running = [...jobs.values()].filter(({ state }) => state === "running");
    if (running.length >= MAX_RUNNING) throw new Error("Too many jobs are running. Try again shortly.");
    const job: Job = { id: randomUUID(), state: "running", done: 0, total: upTo, primes: 0 };
    jobs.set(job.id, job);
    const finished = work(job)
      .catch((error) => {
        console.error(error);
        job.state = "failed";
      })
      .finally(() => setTimeout(() => jobs.delete(job.id), KEEP_MS).unref());
    // With no widget to watch the job, the call itself waits for it.
    if (ctx.supportsApps === false) {
      ctx.mcpReq.signal.addEventListener("abort", () => cancel(job));
      await finished;
    }
    return answer(job);
  },
});

function cancel(job: Job): void {
  if (job.state === "running") job.state = "cancelled";
}

export const countPrimesStatus = defineTool({
  name: "count_primes_status",
  title: "Read job",
  description: "Gives the progress of a job.",
  inputSchema: z.object({ id: z.string() }),
  outputSchema: job,
  annotations: { title: "Read job", readOnlyHint: true, destructiveHint: false, openWorldHint: false },
  visibility: ["app"],
  handler: async ({ id }) => answer(find(id)),
});

export const countPrimesCancel = defineTool({
  name: "count_primes_cancel",
  title: "Cancel job",
  description: "Stops a job that is still running.",
  inputSchema: z.object({ id: z.string() }),
  outputSchema: job,
  annotations: {
    title: "Cancel job",
    readOnlyHint: false,
    destructiveHint: true,
    idempotentHint: true,
    openWorldHint: false,
  },
  visibility: ["app"],
  async handler({ id }) {
    const job = find(id);
    cancel(job);
    return answer(job);
  },
});
