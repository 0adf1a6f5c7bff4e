// Git's settings as they stand for one folder, with all included files.
import { dirname, join, resolve } from "node:path";
import type { GitFolders } from "../project.ts";
import type { AskGit, Fact } from "./run.ts";

/** Each name's values in git's order, so the last one wins. Section and key names are in lower case. */
export type GitSettings = ReadonlyMap<string, readonly string[]>;

interface Entry {
  file: string;
  name: string;
  value: string;
}

function entriesOf(output: string, folder: string): Entry[] {
  return [...output.matchAll(/([^\0]*)\0([^\n\0]*)(?:\n([^\0]*))?\0/g)].flatMap(
    // A name that stands alone means true.
    ([, origin = "", name = "", value = "true"]) =>
      origin.startsWith("file:") ? { file: resolve(folder, origin.slice("file:".length)), name, value } : [],
  );
}

/** An included file counts even while it is missing or empty, and so gives no setting. */
const filesNamedBy = ({ file, name, value }: Entry, home: string): string[] =>
  /^include(?:if\..+)?\.path$/s.test(name)
    ? [
        file,
        resolve(
          dirname(file),
          value.replace(/^~(?=\/)/, () => home),
        ),
      ]
    : [file];

/** Without `folders`, only the user's and the system's settings. */
export function settingsIn(ask: AskGit, home: string, folder: string, folders?: GitFolders): Fact<GitSettings> {
  // A file can be included on one branch only, so HEAD counts too.
  const own = folders
    ? [join(folders.common, "config"), join(folders.own, "config.worktree"), join(folders.own, "HEAD")]
    : [];
  const listed = ask({
    folder,
    home,
    // Left to find a repository by itself, git passes over one that it refuses and lists the other settings as if all were well.
    args: [...(folders ? ["--git-dir", folders.own] : []), "config", "--list", "--show-origin", "-z"],
    dependsOn: [...own, join(home, ".gitconfig"), join(home, ".config/git/config"), "/etc/gitconfig"],
    alsoDependsOn: (output) => entriesOf(output, folder).flatMap((entry) => filesNamedBy(entry, home)),
  });
  if (listed.failure !== undefined) return listed;
  const settings = new Map<string, string[]>();
  for (const { name, value } of entriesOf(listed.value, folder)) {
    if (!settings.get(name)?.push(value)) settings.set(name, [value]);
  }
  return { value: settings };
}
