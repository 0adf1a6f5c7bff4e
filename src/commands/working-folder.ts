import { isWithin } from "../core/scope/paths.ts";

/** Where a command typed now would run: the working folder, unless `VANTA_ROOT` names a project elsewhere. */
export const workingFolderIn = (root: string): string => (isWithin(process.cwd(), root) ? process.cwd() : root);
