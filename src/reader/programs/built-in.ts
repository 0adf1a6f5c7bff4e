import { BUILT_IN_FILES } from "../../catalog/index.ts";
import { GIT } from "../git/git.ts";
import { Library } from "./library.ts";

/** The tables that come with Vanta. Git's is written in code. */
export const BUILT_IN = new Library([...BUILT_IN_FILES, { programs: GIT }]);
