// The subcommands of git that talk to a remote, or set one up.
import { posix } from "node:path";
import { BRANCHES, type GitChange } from "../../core/git-effect.ts";
import { parseAddress } from "../../core/scope/address.ts";
import { nameOf } from "../../core/scope/paths.ts";
import type { Call } from "../programs/call.ts";
import { guess } from "../programs/guess.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { BELOW, derive, known, literal, MARK, NAME, type Value } from "../value.ts";
import { commitOnTop, MERGING } from "./history.ts";
import { maySkipHooks } from "./hooks.ts";
import { remoteName, statePush } from "./push.ts";
import {
  always,
  changing,
  expectWorkTree,
  FILES,
  pathsOf,
  RECORDS,
  reading,
  readsRepository,
  repositoryOf,
  resetBranch,
  state,
  textOf,
  workTreeOf,
} from "./repository.ts";
import { judgeSetting, settingName, storedSettings } from "./settings.ts";

export const TRANSPORT: Program["options"] = {
  ...each("shell", "--upload-pack --receive-pack --exec"),
  ...each("text", "--depth --filter"),
  "-j|--jobs": "text",
};

const isAddress = (text: string): boolean => /^(?!file:)[a-z+]+:\/\/|^[^/:]+@[^/:]+:|^[\w-]+(\.[\w-]+)+:/.test(text);

/** A setting on the command line could add a header, or send the request elsewhere. */
const onlyFetches = (call: Call): boolean =>
  /^(?:clone|ls-remote)$/.test(call.path[0] ?? "") &&
  !call.has("-c", "--config", "--config-env", "--server-option", "--bundle-uri") &&
  call.args.every((arg) => known(arg) !== undefined || arg === call.operands[1]);

/** Talks to a remote: one that is set up, which the sandbox opens, or an address, which is a contact like any other. */
function usesRemote(call: Call, remote: Value | undefined): void {
  if (remote?.text.startsWith("ext::")) call.unreadable("has git run a command as its transport");
  else if (remote && isAddress(remote.text)) call.connect(remote, undefined, undefined, onlyFetches(call));
  else if (remote && /^[./~]|^file:/.test(remote.text)) guess(call, remote, call.path[0] === "push" ? "write" : "read");
  else if (!call.frame.elsewhere) usesStoredRemote(call, known(remote));
}

function usesStoredRemote(call: Call, name: string | undefined): void {
  const settings = storedSettings(call).value ?? new Map<string, string[]>();
  const isWanted = (setting: string): boolean =>
    settings.has(`remote.${name}.url`)
      ? setting === `remote.${name}.url` || setting === `remote.${name}.pushurl`
      : /^(remote|submodule)\..+\.(push)?url$/.test(setting);
  const urls = [...settings].flatMap(([setting, values]) => (isWanted(setting) ? values : []));
  const hosts = urls.filter(isAddress).flatMap((url) => {
    const { host, port } = parseAddress(url);
    return host && port && url.includes("://") ? `${host}:${port}` : (host ?? []);
  });
  const paths = call.path[0] === "push" ? urls.filter((url) => !isAddress(url)) : [];
  const folders = paths.map((path) =>
    posix.resolve(workTreeOf(call) ?? call.world.root, path.replace(/^file:\/\//, "")),
  );
  call.service({
    name: "git's remote",
    hosts: [...new Set(hosts)],
    ...(folders.length > 0 && { folders }),
    credentials: [".ssh", ".git-credentials", ".config/gh", ".netrc"],
  });
}

function fetch(call: Call): void {
  const [remote, ...refspecs] = call.operands;
  usesRemote(call, remote);
  if (call.has("--dry-run")) return;
  state(call, { git: "fetch", remote: remoteName(remote) });
  for (const refspec of refspecs) {
    const branch = /:(?:(?:refs\/)?heads\/|(?!refs\/))(.+)/.exec(refspec.text)?.[1];
    if (branch === undefined) continue;
    if (refspec.text[0] !== "+" && !call.has("--force"))
      state(call, { git: "ref", ref: MARK.test(branch) ? null : BRANCHES + branch, how: "advance" });
    else if (branch.includes("*"))
      state(call, { git: "ref", ref: BRANCHES + branch, how: "move", to: null, forced: true });
    else resetBranch(call, derive(refspec, branch), null);
  }
}

const FETCHING: Program["options"] = { ...TRANSPORT, "-f|--force": "flag", "--dry-run": "flag" };

function clone(call: Call): void {
  const [remote, given] = call.operands;
  if (!remote) return;
  const isPlain = isAddress(remote.text) || /^(ext::|file:|[./~])/.test(remote.text);
  if (known(remote) === undefined && !/^[./]/.test(remote.text)) call.connect(remote);
  else usesRemote(call, isPlain ? remote : derive(remote, `./${remote.text}`));
  for (const { text } of call.values("--config"))
    judgeSetting(call, settingName(text.replace(/=.*/s, "")), literal(text.replace(/^[^=]*=/, "")), true);
  const folder = given ?? derive(remote, nameOf(remote.text.replace(/(\.git)?\/?$/, "")).replace(/.*:/, ""));
  call.write(folder, { recursive: true });
  expectWorkTree(call, folder);
}

const changesRemote = (how: Extract<GitChange, { git: "remote" }>["how"]): Program =>
  changing({
    options: each("text", "-t -m"),
    does(call) {
      const names = call.operands.slice(0, call.path[1] === "rename" ? 2 : 1);
      for (const name of names) state(call, { git: "remote", how, remote: textOf(name) });
      if (how === "add" && call.has("-f")) state(call, { git: "fetch", remote: textOf(names[0]) });
    },
  });

const changesSubmodules = (how: "update" | "remove"): Program =>
  changing({
    options: { ...TRANSPORT, "-f|--force": "flag", "--reference": "text" },
    does(call) {
      usesRemote(call, undefined);
      const paths = pathsOf(call, call.operands);
      state(
        call,
        call.has("--force") ? { git: "submodules", how, paths, forced: true } : { git: "submodules", how, paths },
      );
    },
  });

/** More submodules than this are read as one folder that is only known at run time. */
const MAX_SUBMODULES = 8;

function runInSubmodules(call: Call): void {
  const repository = repositoryOf(call);
  const listed =
    repository?.hiddenEntries([{ path: repository.root }]).value?.filter(({ isSubmodule }) => isSubmodule) ?? [];
  const mayBeMore = call.has("--recursive") && listed.some(({ path }) => call.entry(`${path}/.gitmodules`));
  const isKnown = listed.length > 0 && listed.length <= MAX_SUBMODULES && !mayBeMore;
  const [line, ...rest] = call.operands;
  for (const cwd of isKnown ? listed.map(({ path }) => path) : [`${workTreeOf(call) ?? "."}/${BELOW}/${NAME}`])
    call.print(line && rest.length === 0 ? call.shell(line, { cwd }) : call.run(call.operands, { cwd }));
}

export const REMOTE_SUBCOMMANDS: Programs = {
  remote: {
    subcommands: {
      "show get-url": reading(),
      "update prune": changing({
        does(call) {
          usesRemote(call, call.operands[0]);
          state(call, { git: "fetch", remote: remoteName(call.operands[0]) });
        },
      }),
      add: changesRemote("add"),
      "remove|rm": changesRemote("remove"),
      "*": changesRemote("change"),
      "rename set-url set-head set-branches": changesRemote("change"),
    },
    does: readsRepository,
    examples: [
      ["git remote -v", []],
      ["git remote remove upstream", ["git remote remove upstream"]],
      ["git remote set-url origin https://example.com/a.git", ["git remote change origin"]],
    ],
  },
  fetch: changing({
    options: FETCHING,
    does: fetch,
    examples: [
      ["git fetch git@example.com:a/b", ["connect example.com", "git fetch git@example.com:a/b"]],
      ["git fetch origin main:main", ["git fetch origin", "git ref advance refs/heads/main"]],
      ["git fetch origin +main:refs/remotes/origin/main", ["git fetch origin"]],
      ["git fetch origin +main:main", ["git fetch origin", "git ref move refs/heads/main forced"]],
    ],
  }),
  pull: changing({
    options: { ...FETCHING, ...MERGING, "-r|--rebase": "attached" },
    does(call) {
      fetch(call);
      if (call.has("--dry-run")) return;
      commitOnTop(call);
      maySkipHooks(call, "pre-merge-commit", "commit-msg");
    },
    examples: [["git pull origin", ["git fetch origin", "git ref advance refs/heads/main", "git update-files"]]],
  }),
  "ls-remote": reading({ options: TRANSPORT, does: (call) => usesRemote(call, call.operands[0]) }),
  clone: {
    options: {
      ...TRANSPORT,
      "-u": "shell",
      "-c|--config": "text",
      "-b|--branch": "text",
      "-o|--origin": "text",
      ...each("read-tree", "--reference --template"),
    },
    does: clone,
    examples: [["git clone https://example.com/a/lib.git", ["connect example.com", "write -r lib"]]],
  },
  "push send-pack": changing({
    options: {
      ...TRANSPORT,
      "-f|--force": "flag",
      "-d|--delete": "flag",
      "-n|--dry-run": "flag",
      "-u|--set-upstream": "flag",
      "--all|--branches": "flag",
      ...each("flag", "--mirror --force-with-lease --tags --follow-tags --prune --no-verify"),
      "-o|--push-option": "text",
      "--repo": "text",
    },
    does(call) {
      usesRemote(call, call.operands[0] ?? call.value("--repo"));
      if (!call.has("--dry-run")) statePush(call);
    },
    examples: [
      ["git push", ["git push advance origin refs/heads/main"]],
      ["git push -n", []],
      ["git push -u origin fix-f", ["git push advance origin refs/heads/fix-f"]],
      ["git push fork HEAD:next --force-with-lease=next", ["git push lease fork refs/heads/next"]],
      [
        "git push origin :old tag v1",
        ["git push delete origin refs/heads/old", "git push advance origin refs/tags/v1"],
      ],
      ["git push --force-with-lease --force", ["git push force origin refs/heads/main"]],
      ["git push --mirror", ["git push force origin refs/*"]],
      ['git push origin "$(git branch --show-current)"', ["git push advance origin refs/heads/main"]],
      [
        "git push https://me:word@example.com/a main",
        ["connect example.com", "git push advance https://example.com/a refs/heads/main"],
      ],
    ],
  }),
  submodule: {
    subcommands: {
      "status summary": reading(),
      add: changing({
        options: { "-b|--branch": "text", "--name": "text" },
        does(call) {
          clone(call);
          state(call, { git: "submodules", how: "add", paths: pathsOf(call, call.operands.slice(1)) });
        },
      }),
      foreach: changing({ syntax: "leading", does: runInSubmodules }),
      update: changesSubmodules("update"),
      deinit: changesSubmodules("remove"),
      "*": always(RECORDS, FILES),
    },
    does: readsRepository,
    examples: [
      ["git submodule update --init", ["git submodules update ."]],
      ["git submodule deinit -f docs", ["git submodules remove docs forced"]],
    ],
  },
  "subtree lfs svn p4": {
    subcommands: {
      "push dcommit submit": changing({
        does: (call) => state(call, { git: "push", remote: null, ref: null, how: "advance" }),
      }),
      migrate: {
        ...always({ git: "ref", ref: "refs/*", how: "rewrite" }, FILES),
        subcommands: { info: {} },
      },
      "install uninstall": changing({ does: (call) => call.act("change startup", "changes git's hooks and filters") }),
      "status ls-files env version log logs info": reading(),
      "*": changing({
        operands: "guess",
        does(call) {
          usesRemote(call, undefined);
          if (call.path[0] === "lfs") state(call, RECORDS, FILES);
          else commitOnTop(call);
        },
      }),
    },
    examples: [
      ["git lfs ls-files", []],
      ["git lfs pull", ["git records", "git update-files"]],
      ["git lfs migrate info", []],
      ["git lfs migrate import", ["git ref rewrite refs/*", "git update-files"]],
      ["git subtree push --prefix dist origin pages", ["git push advance ? ?"]],
    ],
  },
  "send-email": {
    operands: "read",
    does(call) {
      call.act("change registry", "mails patches");
      call.sendsTo("a mail server");
    },
  },
  "credential credential-store credential-cache credential-osxkeychain": {
    does: (call) => call.reveals("git's stored credentials"),
  },
  "daemon instaweb": { does: (call) => call.act("use network", "serves the repository to other hosts") },
};
