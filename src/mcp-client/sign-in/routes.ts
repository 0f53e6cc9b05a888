import express, { type RequestHandler, type Router } from "express";
import { looksLocal } from "../../support/local-guard.ts";
import { messageOf } from "../../support/user-error.ts";
import type { Account } from "./account.ts";

/** Stricter than the guard in front, which admits the names and pages of --host and --allow-host. */
export const onlyFromThisMachine: RequestHandler = (req, res, next) => {
  if (looksLocal(req)) return next();
  res
    .status(403)
    .type("text")
    .send("With a sign-in or a test user, this works only on its own machine, at 127.0.0.1 or localhost.");
};

export function accountRoutes(account: Account): Router {
  const router = express.Router().use(onlyFromThisMachine);
  // A form opens this in a new tab, which no pop-up blocker minds.
  router.post("/sign-in", async (_req, res) => {
    let failure = "This sign-in has been replaced by a newer one.";
    await account
      .signIn((url) => res.redirect(303, url))
      .catch((error) => {
        failure = messageOf(error);
      });
    if (!res.headersSent) res.status(502).type("text").send(failure);
  });
  router.post("/sign-out", async (_req, res) => {
    await account.signOut();
    res.end();
  });
  router.post("/test-user", express.json(), (req, res) => {
    try {
      account.actAs(req.body?.name);
      res.end();
    } catch (error) {
      res.status(400).type("text").send(messageOf(error));
    }
  });
  return router;
}
