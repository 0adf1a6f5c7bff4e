// What `~` stands for, wherever a reader meets one.
import { childOf, nameOf, parentOf } from "../core/scope/paths.ts";

/** A user's home folder, which is taken to be beside this user's. The empty name is this user's. */
export function homeOf(home: string, user: string): string {
  if (user === "" || user === nameOf(home)) return home;
  return user === "root" ? "/root" : childOf(parentOf(home) === "/" ? "/home" : parentOf(home), user);
}

/** A path with its leading `~` or `~user` expanded. */
export const withHome = (path: string, home: string): string =>
  path.replace(/^~([\w.-]*)(?=\/|$)/, (_, user) => homeOf(home, user));
