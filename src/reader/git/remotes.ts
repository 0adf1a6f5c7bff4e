import { nameOf } from "../../core/scope/paths.ts";
import type { Call } from "../programs/call.ts";
import { runOperands } from "../programs/core/shells.ts";
import { each, type Program, type Programs } from "../programs/program.ts";
import { ANY, derive, known, literal, show } from "../value.ts";
import { changing, isAddress, reading, readsRepository, resetsBranch, usesRemote } from "./repository.ts";
import { givenSettings, judgeSetting } from "./settings.ts";

export const TRANSPORT: Program["options"] = {
  "--upload-pack --receive-pack --exec": "shell",
  ...each("text", "--depth -j --jobs --filter"),
};

function push(call: Call): void {
  const [remote, ...refs] = call.operands;
  usesRemote(call, remote);
  if (call.has("-n")) return;
  const what = `${refs.map(show).slice(0, 5).join(", ") || "the branch"} to ${remote && !isAddress(remote.text) ? show(remote) : "its remote"}`;
  const isMirror = [...givenSettings(call)].some(
    ([name, { text }]) => /\.mirror$/.test(name) || (/\.push$/.test(name) && text[0] === "+"),
  );
  const isForced = call.has("-f", "--mirror") || isMirror || refs.some(({ text }) => text[0] === "+");
  const deletes = call.has("-d", "--prune") || refs.some(({ text }) => text[0] === ":");
  const manner = isForced ? "force" : deletes ? "delete" : call.has("--force-with-lease") ? "lease" : "plain";
  call.add({ kind: "git", git: "push", what, manner });
  if (call.operands.some(({ text }) => text[0] === ANY))
    call.unreadable("pushes with a word that is only known at run time, and may force it");
}

function fetch(call: Call): void {
  const [remote, ...refs] = call.operands;
  usesRemote(call, remote);
  for (const ref of refs) {
    const branch = /:(?:refs\/heads\/|(?!refs\/))(.+)/.exec(ref.text)?.[1];
    if (branch && (ref.text[0] === "+" || call.has("-f"))) resetsBranch(call, derive(ref, branch));
  }
}

function clone(call: Call): void {
  const [remote, folder] = call.operands;
  if (!remote) return;
  if (known(remote) === undefined && !/^[./]/.test(remote.text)) call.connect(remote);
  else
    usesRemote(
      call,
      isAddress(remote.text) || /^(ext::|file:|[./~])/.test(remote.text) ? remote : derive(remote, `./${remote.text}`),
    );
  for (const { text } of call.values("--config"))
    judgeSetting(call, text.replace(/=.*/s, "").toLowerCase(), literal(text.replace(/^[^=]*=/, "")), true);
  call.write(folder ?? derive(remote, nameOf(remote.text.replace(/(\.git)?\/?$/, "")).replace(/.*:/, "")), {
    recursive: true,
  });
}

export const REMOTE_SUBCOMMANDS: Programs = {
  remote: {
    subcommands: {
      "show get-url": reading(),
      "update prune": changing({ does: (call) => usesRemote(call, call.operands[0]) }),
      "*": changing(),
    },
    does: readsRepository,
    examples: [["git remote remove upstream", "allow"]],
  },
  "fetch pull": changing({
    options: { ...TRANSPORT, "-f --force": "flag" },
    does: fetch,
    examples: [
      ["git fetch git@example.com:a/b", ["connect example.com"]],
      ["git fetch origin main:main", "allow"],
      ["git fetch origin +main:refs/remotes/origin/main", "allow"],
      ["git fetch origin +main:main", "discard-work"],
    ],
  }),
  "ls-remote": reading({ options: TRANSPORT, does: (call) => usesRemote(call, call.operands[0]) }),
  clone: {
    options: {
      ...TRANSPORT,
      "-u": "shell",
      "-c --config": "text",
      "-b --branch -o --origin": "text",
      "--reference --template": "read-tree",
    },
    does: clone,
    examples: [
      ["git clone https://example.com/a/lib.git", ["connect example.com", "write -r lib"]],
      ["git clone https://example.com/a/lib.git && sh lib/setup.sh", "network"],
    ],
  },
  "push send-pack": changing({
    options: {
      ...TRANSPORT,
      "-f --force": "flag",
      "--mirror": "flag",
      "--force-with-lease": "flag",
      "-d --delete": "flag",
      "-n --dry-run": "flag",
      "-o --push-option --repo": "text",
    },
    does: push,
    examples: [
      ["git push -u origin fix-f", "push"],
      ["git push --force-with-lease=main", "push-with-lease"],
      ["git push origin :old", "push-delete"],
      ["git push --force-with-lease --force", "force-push"],
    ],
  }),
  submodule: {
    subcommands: {
      "status summary": reading(),
      add: changing({ options: { "-b --name": "text" }, does: clone }),
      foreach: changing({
        syntax: "leading",
        does: runOperands,
      }),
      "*": changing({
        does(call) {
          usesRemote(call, undefined);
          if (call.has("-f", "--force")) call.act("change work", "discards the uncommitted changes in submodules");
        },
      }),
    },
  },
  "subtree lfs svn p4": {
    subcommands: {
      "push dcommit submit": changing({ act: ["change remote-branch", "pushes to a remote"] }),
      migrate: changing({
        subcommands: { info: {} },
        act: ["change history", "rewrites the repository's history"],
      }),
      "install uninstall": changing({ act: ["change startup", "changes git's hooks and filters"] }),
      "*": changing({ operands: "guess", does: (call) => usesRemote(call, undefined) }),
    },
    examples: [
      ["git lfs pull", "allow"],
      ["git lfs install", "startup-file"],
      ["git lfs migrate info", "allow"],
      ["git lfs migrate import", "history-rewrite"],
      ["git subtree push --prefix dist origin pages", "push"],
    ],
  },
  "send-email": {
    operands: "read",
    act: ["change registry", "mails patches"],
    does: (call) => call.sendsTo("a mail server"),
  },
  "credential credential-store credential-cache credential-osxkeychain": {
    does: (call) => call.reveals("git's stored credentials"),
  },
  "daemon instaweb": { act: ["use network", "serves the repository to other hosts"] },
};
