import { GIT } from "../../git/git.ts";
import type { Programs } from "../program.ts";
import { AGENTS } from "./agents.ts";
import { ARCHIVES } from "./archives.ts";
import { AWK } from "./awk.ts";
import { COPIERS } from "./copy.ts";
import { EDITORS } from "./editors.ts";
import { FACTS } from "./facts.ts";
import { FILES } from "./files.ts";
import { FINDERS } from "./find.ts";
import { SEARCHES } from "./grep.ts";
import { JQ } from "./jq.ts";
import { PROCESSES } from "./processes.ts";
import { SED } from "./sed.ts";
import { SHELLS } from "./shells.ts";
import { TEXT } from "./text.ts";
import { WRAPPERS } from "./wrappers.ts";

export const CORE_PROGRAMS: Programs = {
  ...AGENTS,
  ...ARCHIVES,
  ...AWK,
  ...COPIERS,
  ...EDITORS,
  ...FACTS,
  ...FILES,
  ...FINDERS,
  ...GIT,
  ...JQ,
  ...PROCESSES,
  ...SEARCHES,
  ...SED,
  ...SHELLS,
  ...TEXT,
  ...WRAPPERS,
};
