import { realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { shellQuote } from "./quote.ts";

/** Where root keeps what holds for every user of the machine. No variable, flag or setting moves it. */
export const MANAGED_HOME = "/etc/vanta";

const withParents = (path: string): string[] =>
  path === dirname(path) ? [path] : [path, ...withParents(dirname(path))];

/** A file, and the folders that really lead to it. */
export const wayTo = (file: string): string[] => withParents(realpathSync(file));

/** The file itself or a folder above it, if someone other than root could change the file through that. */
export const openToUsers = (file: string): string | undefined =>
  wayTo(file).find((path) => {
    const { uid, mode } = statSync(path);
    const isSticky = (mode & 0o1000) !== 0;
    return uid !== 0 || ((mode & 0o022) !== 0 && !isSticky);
  });

export const howToClose = (path: string): string =>
  `as root: chown root ${shellQuote(path)} && chmod go-w ${shellQuote(path)}`;
