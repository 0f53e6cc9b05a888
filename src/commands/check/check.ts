import type { ProfileName } from "../../diagnostics/hosts/profiles.ts";
import { loadProject, type Project } from "../../project/project.ts";
import { findProjectRoot } from "../../project/root.ts";
import { withRulesOff } from "../../project/rule-settings.ts";
import { UserError } from "../../support/user-error.ts";
import { assertRules } from "../known-rules.ts";
import { type AppFlags, startSession } from "../start-session.ts";
import { checkApp } from "./check-app.ts";
import { formatReport } from "./print.ts";
import type { Report } from "./report.ts";

export interface CheckFlags extends AppFlags {
  json?: boolean;
  host?: ProfileName;
  directory?: boolean;
  browser: boolean;
  allowDestructive?: boolean;
  off?: string[];
}

/** A URL can be checked from any folder. */
async function projectAround(folder: string | undefined): Promise<Project | undefined> {
  let root: string;
  try {
    root = findProjectRoot(folder);
  } catch (error) {
    if (folder !== undefined) throw error;
    return undefined;
  }
  return loadProject(root);
}

async function run(url: string | undefined, flags: CheckFlags): Promise<Report> {
  const { root, off = [], host, directory, browser, allowDestructive, timeout } = flags;
  assertRules(Object.keys(withRulesOff({}, off)), "--off");
  const session = await startSession({ ...flags, url }, { asServed: true });
  try {
    const project = session.served?.project ?? (await projectAround(root));
    const { rules = {}, uris = {} } = project ?? {};
    assertRules(Object.keys(rules), "the config's rules");
    // A scenario may change things, so it is played against another server only when --root asks for that.
    const isOwn = url === undefined || session.served !== undefined || root !== undefined;
    const report = await checkApp(session, {
      host,
      directory,
      browser,
      allowDestructive,
      timeout,
      project: isOwn ? project : undefined,
      settings: { rules: withRulesOff(rules, off), uris },
    });
    if (project && !isOwn) {
      const reason = "The project's scenarios were not played. Add --root . to play them against this URL.";
      report.skipped.push({ subject: { kind: "app", name: new URL(url).host }, reason });
    }
    return report;
  } finally {
    await session.close();
  }
}

export async function check(url: string | undefined, flags: CheckFlags): Promise<void> {
  const report = await run(url, flags).catch((error) => {
    if (flags.json && error instanceof UserError)
      console.log(JSON.stringify({ ok: false, error: error.message }, null, 2));
    throw error;
  });
  console.log(flags.json ? JSON.stringify(report, null, 2) : formatReport(report));
  process.exitCode = report.ok ? 0 : 1;
}
