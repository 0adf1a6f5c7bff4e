// Which repository a git command works in, and which remote it talks to.
import { posix } from "node:path";
import { parseAddress } from "../../core/scope/address.ts";
import type { Call } from "../programs/call.ts";
import { guess } from "../programs/guess.ts";
import type { Program } from "../programs/program.ts";
import { known, show, type Value } from "../value.ts";

/** The folders of the repository that are not inside the project. Within it, git's own records need no effect. */
function foreignFolders(call: Call): (Value | string)[] {
  const { frame, args, path, world } = call;
  if (frame.cwd === world.root && frame.variables.size === 0 && args[0]?.text === path[0]) return [];
  const named = [
    ...call.values("--git-dir", "--work-tree"),
    call.env("GIT_DIR"),
    call.env("GIT_WORK_TREE"),
    call.env("GIT_INDEX_FILE"),
  ];
  return [...(frame.cwd === world.root ? [] : ["."]), ...named.filter((folder) => folder !== undefined)].filter(
    (folder) => {
      const target = call.locate(folder);
      return target.kind === "unknown" || !call.analysis.scope.rootOf(target.path);
    },
  );
}

export function readsRepository(call: Call): void {
  for (const folder of foreignFolders(call)) call.read(folder);
}

export function changesRepository(call: Call): void {
  for (const folder of foreignFolders(call)) call.write(folder, { how: "maybe" });
}

/** Where commits are signed, git uses the user's key of its own accord. */
export function signs(call: Call): void {
  const settings = call.frame.elsewhere ? undefined : call.world.git.config();
  if (settings?.get("commit.gpgsign") !== "true" && settings?.get("tag.gpgsign") !== "true") return;
  call.service({
    name: "git's signing key",
    hosts: [],
    credentials: [settings.get("gpg.format") === "ssh" ? ".ssh" : ".gnupg"],
  });
}

export function isBranch(call: Call, name: string): boolean {
  const folder = `${call.world.root}/.git`;
  return (
    call.entry(`${folder}/refs/heads/${name}`) === "file" ||
    call.peek(`${folder}/packed-refs`)?.includes(` refs/heads/${name}\n`) === true
  );
}

/** Creates a branch, or moves one that is there. Which it is can only be seen in the project's own plain refs. */
export function resetsBranch(call: Call, branch: Value | undefined): void {
  if (!branch) return;
  const folder = `${call.world.root}/.git`;
  const isHidden = call.entry(folder) === "file" || call.entry(`${folder}/reftable`) !== undefined;
  if (isHidden || known(branch) === undefined || isBranch(call, branch.text)) {
    call.act("change work", `moves the branch ${show(branch)}, whatever was on it`);
  }
}

export const isAddress = (text: string): boolean =>
  /^(?!file:)[a-z+]+:\/\/|^[^/:]+@[^/:]+:|^[\w-]+(\.[\w-]+)+:/.test(text);

/** Talks to a remote: one that is set up, which the sandbox opens, or an address, which is a contact like any other. */
export function usesRemote(call: Call, remote: Value | undefined): void {
  if (remote?.text.startsWith("ext::")) call.unreadable("has git run a command as its transport");
  else if (remote && isAddress(remote.text)) call.connect(remote);
  else if (remote && /^[./~]|^file:/.test(remote.text)) guess(call, remote, call.path[0] === "push" ? "write" : "read");
  else if (!call.frame.elsewhere) {
    const settings = call.world.git.config();
    const own = settings.get(`remote.${known(remote)}.url`);
    const urls = own
      ? [own]
      : [...settings].flatMap(([name, url]) => (/^(remote|submodule)\..+\.(push)?url$/.test(name) ? url : []));
    const addresses = urls.filter(isAddress).map((url) => ({ ...parseAddress(url), isUrl: url.includes("://") }));
    const hosts = new Set(
      addresses.flatMap(({ host, port, isUrl }) => (host && port && isUrl ? `${host}:${port}` : (host ?? []))),
    );
    const paths = call.path[0] === "push" ? urls.filter((url) => !isAddress(url)) : [];
    const folders = paths.map((path) => posix.resolve(call.world.root, path.replace(/^file:\/\//, "")));
    call.service({
      name: "git's remote",
      hosts: [...hosts],
      ...(folders.length > 0 && { folders }),
      credentials: [".ssh", ".git-credentials", ".config/gh", ".netrc"],
    });
  }
}

export const reading = (program: Program = {}): Program => ({ ...program, before: readsRepository });
export const changing = (program: Program = {}): Program => ({ ...program, before: changesRepository });
