import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { listedVersion, type Manifest } from "./packages/manifest.ts";
import { sdkVersions } from "./packages/own-package.ts";
import type { PackageManager } from "./packages/package-manager.ts";

/** Something that an earlier version wrote into projects, and that a new project has otherwise. */
interface OutdatedFile {
  file: string;
  isOutdated(text: string): boolean;
  advice: string;
}

const DOCS = "node_modules/create-mcp-app/docs";

const OUTDATED_FILES: OutdatedFile[] = [
  {
    file: "Dockerfile",
    isOutdated: (text) => /^COPY .*dist\/server\.mjs/m.test(text),
    advice: `copies only server.mjs, and a build may now hold more. See "Docker" in ${DOCS}/deploy.md.`,
  },
  {
    file: "tsconfig.json",
    isOutdated: (text) => !text.includes("create-mcp-app/client"),
    advice: 'needs "create-mcp-app/client" in "types" before a widget can import images, styles or workers.',
  },
  {
    file: "pnpm-workspace.yaml",
    isOutdated: (text) => !/^packages:/m.test(text),
    advice: 'needs the line packages: ["."] for pnpm 9. Inside another workspace, delete the file instead.',
  },
];

function fileAdvice(root: string): string[] {
  const isFound = ({ file, isOutdated }: OutdatedFile): boolean =>
    existsSync(join(root, file)) && isOutdated(readFileSync(join(root, file), "utf8"));
  return OUTDATED_FILES.filter(isFound).map(({ file, advice }) => `${file} ${advice}`);
}

function sdkAdvice(manifest: Manifest, manager: PackageManager): string[] {
  return Object.entries(sdkVersions()).flatMap(([name, version]) => {
    const listed = listedVersion(manifest, name);
    if (listed === version) return [];
    if (listed) return `package.json asks for ${name} ${listed}. Ask for ${version}, so that there is one copy.`;
    // The others put a dependency's packages where the project finds them too.
    return manager === "pnpm" ? `To import ${name} yourself, run "pnpm add -E ${name}@${version}".` : [];
  });
}

/** What an upgrade leaves to the user. */
export function upgradeAdvice(root: string, manifest: Manifest, manager: PackageManager): string[] {
  return [
    ...fileAdvice(root),
    ...sdkAdvice(manifest, manager),
    `Tools and widgets that came from a starter lack its later fixes. See "mcp-app upgrade" in ${DOCS}/starters.md.`,
  ];
}
