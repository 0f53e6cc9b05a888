import { join } from "node:path";
import { packageRoot } from "../../support/package.ts";
import { readText } from "../../support/text-file.ts";
import type { Instance } from "./instance.ts";
import { kebabCase } from "./names.ts";
import { type Starter, withLf } from "./templates.ts";

const SKILL_FILE = "skills/create-mcp-app/SKILL.md";

function projectSection({ externalServer, trySteps }: Starter, instance: Instance, tailwind: boolean): string {
  const { tool, toolFile, files } = instance;
  const widgetFiles = [...files.keys()].filter((file) => file.startsWith("widgets/")).map((file) => `\`${file}\``);
  return [
    "## This project",
    "",
    `- The tool \`${tool}\` is in \`${externalServer ? "server.py" : toolFile}\`.`,
    `- Its widget is ${widgetFiles.join(", ")}.`,
    ...(tailwind ? ["- Style widgets with Tailwind 4. `widgets/_tailwind.css` names the host's colours."] : []),
    "",
    "```sh",
    `npm run mcp-app -- try --scenario ${kebabCase(tool)} ${trySteps ?? ""}`.trimEnd(),
    "```",
    "\n",
  ].join("\n");
}

/** A project's AGENTS.md: the skill without the other language's section, and with the starter's own files. */
export function agentsFile(starter: Starter, instance: Instance, tailwind: boolean): string {
  const skill = withLf(readText(join(packageRoot, SKILL_FILE)));
  const [_frontMatter, introduction, ...sections] = skill.split(/^(?=##? )/m);
  const otherLanguage = `## A server in ${starter.externalServer ? "TypeScript" : "Python"}\n`;
  const fitting = sections.filter((section) => !section.startsWith(otherLanguage));
  return `${[introduction, projectSection(starter, instance, tailwind), ...fitting].join("").trimEnd()}\n`;
}
