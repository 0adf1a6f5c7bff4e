import type { Programs } from "../program.ts";
import { BACKUPS } from "./backups.ts";
import { BUILD_TOOLS } from "./builds.ts";
import { CLOUDS } from "./clouds.ts";
import { CLUSTERS } from "./clusters.ts";
import { CONTAINERS } from "./containers.ts";
import { DATABASES } from "./databases.ts";
import { FORGES } from "./forges.ts";
import { HTTP } from "./http.ts";
import { INTERPRETERS } from "./interpreters.ts";
import { MIGRATIONS } from "./migrations.ts";
import { NODE_PACKAGES } from "./node-packages.ts";
import { PROJECT_TOOLS } from "./project-tools.ts";
import { PYTHON_PACKAGES } from "./python-packages.ts";
import { RECIPES } from "./recipes.ts";
import { RELEASES } from "./releases.ts";
import { REMOTE } from "./remote.ts";
import { SYSTEM } from "./system.ts";
import { VAULTS } from "./vaults.ts";
import { VERSION_CONTROL } from "./version-control.ts";

export const TOOL_PROGRAMS: Programs = {
  ...BACKUPS,
  ...BUILD_TOOLS,
  ...CLOUDS,
  ...CLUSTERS,
  ...CONTAINERS,
  ...DATABASES,
  ...FORGES,
  ...HTTP,
  ...INTERPRETERS,
  ...MIGRATIONS,
  ...NODE_PACKAGES,
  ...PROJECT_TOOLS,
  ...PYTHON_PACKAGES,
  ...RECIPES,
  ...RELEASES,
  ...REMOTE,
  ...SYSTEM,
  ...VAULTS,
  ...VERSION_CONTROL,
};
