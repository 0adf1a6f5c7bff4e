// Git's settings as they stand for one folder, with all included files.
import { dirname, resolve } from "node:path";
import type { GitFolders } from "../project.ts";
import type { AskGit, Fact } from "./run.ts";

export interface GitSettings {
  /** Each name's values in git's order, so the last one wins. Section and key names are in lower case. */
  values: ReadonlyMap<string, readonly string[]>;
  /** The files that they are read from. */
  files: string[];
}

/** A path as a setting gives it. */
export const withHome = (path: string, home: string): string => (path.startsWith("~/") ? home + path.slice(1) : path);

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
function filesOf(entries: Entry[], home: string): string[] {
  const included = entries
    .filter(({ name }) => /^include(?:if\..+)?\.path$/s.test(name))
    .map(({ file, value }) => resolve(dirname(file), withHome(value, home)));
  return [...new Set([...entries.map(({ file }) => file), ...included])];
}

/** Most commands in a row ask for the same settings. */
let lastRead: { folder: string; output: string; settings: GitSettings } | undefined;

/** Without `folders`, only the user's and the system's settings. */
export function settingsIn(ask: AskGit, home: string, folder: string, folders?: GitFolders): Fact<GitSettings> {
  const own = folders ? [`${folders.common}/config`] : [];
  const listed = ask({
    folder,
    home,
    // Left to find a repository by itself, git passes over one that it refuses and lists the other settings as if all were well.
    args: [...(folders ? ["--git-dir", folders.own] : []), "config", "--list", "--show-origin", "-z"],
    dependsOn: [...own, `${home}/.gitconfig`, `${home}/.config/git/config`, "/etc/gitconfig"],
    alsoDependsOn(output) {
      const files = filesOf(entriesOf(output, folder), home);
      if (folders && output.includes("\0includeif.onbranch:")) files.push(`${folders.own}/HEAD`);
      if (folders && output.includes("\0extensions.worktreeconfig")) files.push(`${folders.own}/config.worktree`);
      return files;
    },
  });
  return parsed(listed, folder, home);
}

/** The settings of one file, and of those that it includes. */
export function settingsOfFile(ask: AskGit, home: string, file: string): Fact<GitSettings> {
  const listed = ask({
    folder: "/",
    home,
    args: ["config", "--file", file, "--includes", "--list", "--show-origin", "-z"],
    dependsOn: [file],
    alsoDependsOn: (output) => filesOf(entriesOf(output, "/"), home),
  });
  return parsed(listed, "/", home);
}

function parsed(listed: Fact<string>, folder: string, home: string): Fact<GitSettings> {
  if (listed.failure !== undefined) return listed;
  if (lastRead?.output !== listed.value || lastRead.folder !== folder) {
    const entries = entriesOf(listed.value, folder);
    const values = new Map<string, string[]>();
    for (const { name, value } of entries) if (!values.get(name)?.push(value)) values.set(name, [value]);
    lastRead = { folder, output: listed.value, settings: { values, files: filesOf(entries, home) } };
  }
  return { value: lastRead.settings };
}
