import { serverSource, widgetSource } from "../../support/apps.js";
import { createProject } from "../../support/project.js";

/** The app's public address. Nothing listens there, and nothing may ask it. */
export const RESOURCE = "https://notes.invalid/mcp";

/** An app whose issuer is in ISSUER, with a tool for anyone, one that needs a role, and one that needs a scope. */
export function notesProject(files) {
  return createProject({
    "widgets/ledger.html": widgetSource("<p>Secret ledger</p>"),
    "src/server.ts": serverSource(
      `{ name: "whoami", annotations: { readOnlyHint: true }, handler: (_, { identity }) => text("You are " + identity.subject + (identity.claims.team ?? "")) },
       { name: "audit", widget: "ledger", roles: ["admin"], handler: () => text("Audited") },
       { name: "save", scopes: ["write"], handler: () => text("Saved it") }`,
      `auth: { type: "oauth", issuer: process.env.ISSUER, resource: "${RESOURCE}", requiredScopes: ["mcp"] },
       widgets: { ledger: { roles: ["admin"] } }`,
    ),
    ...files,
  });
}
