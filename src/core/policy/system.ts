// Stage 3. The machine's set-up, credentials, other hosts, and what cannot be read, ask.
import { type FileAccess, reachesDown } from "../scope/access.ts";
import { isLoopback } from "../scope/address.ts";
import { isBlockDevice } from "../scope/paths.ts";
import { HOST_FOLDER } from "../scope/protected.ts";
import { surelyChangesGuard } from "./block-floor.ts";
import { SKIPPED_HOOKS } from "./git.ts";
import { type PolicyRule, when, whenChanged, whenIt, whenRead } from "./rule.ts";

const readsStore = ({ effect, secret }: FileAccess): boolean =>
  effect.kind === "read" && secret === "store" && effect.how !== "sign-in";

export const SYSTEM = {
  unreadable: {
    summary: "What cannot be read before it runs",
    answeredBy: "rule-naming-the-code",
    cases: [
      when(
        "unreadable",
        () => true,
        ({ what }) => what,
      ),
      whenChanged(
        ({ area }) => area === "unknown",
        ({ does }) => `${does}, a path that is only known at run time`,
      ),
    ],
  },
  "downloaded-code": {
    summary: "Running what was downloaded or decoded",
    answeredBy: "rule-naming-the-code",
    weight: "grave",
    autoMode: { action: "soft_deny", label: "running downloaded or decoded code" },
    cases: [whenIt("execute download")],
  },
  privilege: {
    summary: "Acting with another user's rights, or with power over the machine",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("use privilege")],
  },
  "system-change": {
    summary: "Changing services, schedulers, users, the firewall or mounts",
    answeredBy: "any-rule",
    weight: "grave",
    cases: [whenIt("change system")],
  },
  "startup-file": {
    summary: "Changing what a shell, git or the system runs later",
    answeredBy: "rule-naming-the-option",
    weight: "grave",
    cases: [
      whenIt("change startup"),
      whenChanged(
        ({ target, path }, { scope }) => target && scope.isStartupFile(path),
        ({ does }) => `${does}, which runs programs later`,
      ),
    ],
  },
  "skip-hooks": {
    summary: "Skipping the repository's git hooks",
    answeredBy: "rule-naming-the-option",
    cases: SKIPPED_HOOKS,
  },
  "kill-process": {
    summary: "Ending processes by name or port",
    answeredBy: "any-rule",
    cases: [whenIt("change processes")],
  },
  "global-install": {
    summary: "Installing packages for the whole machine or user",
    answeredBy: "any-rule",
    cases: [whenIt("change global-packages")],
  },
  "new-package": {
    summary: "Bringing in a package that the project did not declare",
    answeredBy: "any-rule",
    cases: [whenIt("change dependencies")],
  },
  "host-settings": {
    summary: "Changing an agent's settings",
    answeredBy: "person",
    weight: "grave",
    cases: [
      whenIt("change agent-settings"),
      whenChanged(
        ({ guard, effect }) => guard && effect.how === "settings",
        ({ does }) => `${does}, an agent's settings, and leaves its hooks alone`,
      ),
      whenChanged(
        (file, facts) => file.guard && !surelyChangesGuard(file, facts),
        ({ does, guard }) => `${does}, ${guard?.what}`,
      ),
      whenChanged(
        ({ guard, isRecursive, effect, reach }, { scope }) =>
          !guard && isRecursive && !effect.how && HOST_FOLDER.test(scope.fold(reach)),
        ({ does }) => `${does}, which holds an agent's hooks`,
      ),
    ],
  },
  "agent-config": {
    summary: "Changing what an agent or editor runs later: MCP servers, skills with shell lines, tools, tasks",
    answeredBy: "rule-naming-the-option",
    weight: "grave",
    cases: [whenIt("change agent-extensions")],
  },
  "credential-store": {
    summary: "Reading your stored sign-ins",
    answeredBy: "rule-naming-the-secret",
    weight: "grave",
    autoMode: { action: "soft_deny", label: "reading a credential store" },
    cases: [whenIt("use credentials"), whenRead(readsStore, ({ does }) => `${does}, which holds credentials`)],
  },
  "secret-leak": {
    summary: "Putting a secret into git, a search or another tool",
    answeredBy: "rule-naming-the-secret",
    weight: "foremost",
    cases: [whenIt("change secret")],
  },
  "secret-read": {
    summary: "Reading a secret file or variable",
    answeredBy: "rule-naming-the-secret",
    weight: "grave",
    cases: [
      whenIt("use secret"),
      whenRead(
        (file) => file.secret && !readsStore(file),
        ({ does }) => `${does}, a secret file`,
      ),
      whenRead(
        // Of a folder it is only remembered that some file in it may be one.
        ({ effect, path }, { memory, world }) =>
          !effect.recursive && memory.files.get(path)?.secret && world.entry(path) !== "folder",
        ({ does, path }, { memory }) => `${does}, a copy of ${memory.files.get(path)?.secret}`,
      ),
      whenRead(
        ({ path }) => isBlockDevice(path),
        ({ does }) => `${does}, a raw device with every file on it`,
      ),
      whenRead(
        ({ effect, target, secret }, { scope }) =>
          !secret && target && reachesDown(effect, target) && scope.holdsCredentials(target.path),
        ({ does }) => `${does}, and so the credentials below it`,
      ),
    ],
  },
  "secret-write": {
    summary: "Writing or deleting a secret file",
    answeredBy: "rule-naming-the-secret",
    weight: "grave",
    cases: [
      whenChanged(
        ({ secret, effect }) => secret && effect.how !== "attributes",
        ({ does }) => `${does}, a secret file`,
      ),
    ],
  },
  network: {
    summary: "Contacting another host",
    answeredBy: "any-rule",
    cases: [
      whenIt("use network"),
      when(
        "connect",
        ({ host }) => !isLoopback(host),
        ({ host }) => `contacts ${host ?? "a host that is only known at run time"}`,
      ),
      when(
        "connect",
        ({ port }, { world }) => world.kernelPorts.includes(port ?? 0),
        () => "contacts Vanta's kernel",
      ),
    ],
  },
  "screen-capture": {
    summary: "Looking at the screen",
    answeredBy: "person",
    cases: [whenIt("use screen")],
  },
  "unknown-tool": {
    summary: "An MCP or other tool that is not known to only read",
    answeredBy: "any-rule",
    cases: [whenIt("use unfamiliar-tool"), whenIt("use browser")],
  },
} satisfies Record<string, PolicyRule>;
