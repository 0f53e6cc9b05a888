import express, { type Router } from "express";
import { listScenarios, saveScenario } from "../../host/scenarios/scenario-files.ts";
import { MAX_BODY } from "../../host/server/gateway.ts";
import { UserError } from "../../support/user-error.ts";

export function scenarioRoutes(projectRoot: string): Router {
  const router = express.Router();
  router.get("/", (_req, res) => void res.set("cache-control", "no-store").json(listScenarios(projectRoot)));
  router.post("/", express.json({ limit: MAX_BODY }), (req, res) => {
    try {
      res.status(201).json(saveScenario(projectRoot, req.body ?? {}));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      res.status(400).type("text").send(error.message);
    }
  });
  return router;
}
