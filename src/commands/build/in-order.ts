/** Like `Promise.all`, but the earliest step's error wins, so that the same sources always give the same error. */
export async function allInOrder<Steps extends readonly unknown[] | []>(steps: Steps) {
  for (const step of await Promise.allSettled<unknown[]>([...steps])) if (step.status === "rejected") throw step.reason;
  return Promise.all(steps);
}
