// The tables that come with Vanta. The tests check them and their examples, and the build leaves the examples out.
import type { CatalogFile, Service } from "./table.ts";
import agents from "./tables/agents.json" with { type: "json" };
import archives from "./tables/archives.json" with { type: "json" };
import backups from "./tables/backups.json" with { type: "json" };
import builds from "./tables/builds.json" with { type: "json" };
import clouds from "./tables/clouds.json" with { type: "json" };
import clusters from "./tables/clusters.json" with { type: "json" };
import containers from "./tables/containers.json" with { type: "json" };
import databases from "./tables/databases.json" with { type: "json" };
import files from "./tables/files.json" with { type: "json" };
import forges from "./tables/forges.json" with { type: "json" };
import http from "./tables/http.json" with { type: "json" };
import interpreters from "./tables/interpreters.json" with { type: "json" };
import migrations from "./tables/migrations.json" with { type: "json" };
import nodePackages from "./tables/node-packages.json" with { type: "json" };
import projectTools from "./tables/project-tools.json" with { type: "json" };
import pythonPackages from "./tables/python-packages.json" with { type: "json" };
import recipes from "./tables/recipes.json" with { type: "json" };
import releases from "./tables/releases.json" with { type: "json" };
import remote from "./tables/remote.json" with { type: "json" };
import servers from "./tables/servers.json" with { type: "json" };
import shells from "./tables/shells.json" with { type: "json" };
import system from "./tables/system.json" with { type: "json" };
import text from "./tables/text.json" with { type: "json" };
import vaults from "./tables/vaults.json" with { type: "json" };
import versionControl from "./tables/version-control.json" with { type: "json" };
import wrappers from "./tables/wrappers.json" with { type: "json" };

export const BUILT_IN_FILES = [
  agents,
  archives,
  backups,
  builds,
  clouds,
  clusters,
  containers,
  databases,
  files,
  forges,
  http,
  interpreters,
  migrations,
  nodePackages,
  projectTools,
  pythonPackages,
  recipes,
  releases,
  remote,
  servers,
  shells,
  system,
  text,
  vaults,
  versionControl,
  wrappers,
] as unknown as CatalogFile[];

/** For a reader that reaches a service only in some cases. */
export const sharedService = (name: string): Service =>
  BUILT_IN_FILES.find(({ shared }) => shared?.[name])?.shared?.[name]?.service as Service;

/** The programs whose scripts are read as shell commands. */
export const SHELLS: ReadonlySet<string> = new Set(
  Object.entries(shells.programs).flatMap(([names, table]) =>
    "reader" in table && table.reader === "shell" ? names.split(" ") : [],
  ),
);
