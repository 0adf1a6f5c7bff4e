// What a command's effects open, beyond what every command gets.

import type { Effect, ServiceEffect } from "../../core/effect.ts";
import { isChange, runsUnreadCode } from "../../core/effect.ts";
import { RULES } from "../../core/policy/index.ts";
import { isLoopback, parseAddress } from "../../core/scope/address.ts";
import { childOf, isHarmlessDevice, isWithin } from "../../core/scope/paths.ts";
import { Scope } from "../../core/scope/scope.ts";
import { isSecretVariable } from "../../core/scope/secrets.ts";
import type { Verdict } from "../../core/verdict.ts";
import type { World } from "../../platform/world.ts";
import type { HostGrant } from "./host-grants.ts";
import type { Opening } from "./openings.ts";

export type Judgement = Pick<Verdict, "effects" | "findings">;

export interface Grants {
  /** Whether code runs that the kernel has not read, and that would share all that is opened. */
  runsUnread: boolean;
  /** Paths that it changes. `in-place` needs only the path itself; `entry` creates, replaces or removes its name. */
  writes: { path: string; needs: "in-place" | "entry"; isFolder: boolean }[];
  /** Paths that it reads, which may be hidden ones. */
  reads: string[];
  hosts: HostGrant[];
  /** Services whose credentials stay hidden, because unread code would have them too. */
  withheld: ServiceEffect[];
  /** Unix sockets of processes outside: how a program reaches its key agent, its keyring or its daemon. */
  sockets: "all" | string[];
  /** Whether it changes the repository, by git or by a tool that calls git. */
  repository: boolean;
  /** Whether git's own settings and hooks may change. */
  gitSettings: boolean;
  /** The programs that it runs, by name. */
  programs: Set<string>;
  keepsVariable(name: string): boolean;
}

const DAEMON_CLIENTS = ["docker", "docker-compose", "podman", "psql", "mysql"];
const GIT_USERS = ["gh", "lint-staged", "pre-commit", "lefthook", "changeset", "lerna", "release-it"];
const SETS_UP_GIT =
  /^(?:config|remote|branch|checkout|switch|push|pull|fetch|submodule|worktree|init|sparse-checkout|pr)$/;
const SSH_CLIENTS = ["ssh", "scp", "sftp", "rsync", "git"];
const WEB_PORTS = [80, 443];

/** Unread code, or a change to a path that is only known at run time. */
export const mayDoAnything = (effect: Effect): boolean =>
  runsUnreadCode(effect) || (isChange(effect) && effect.target.kind === "unknown");

/** The program that was typed to cause an effect: for what a package script does, the package manager. */
function typedProgram(effects: Effect[], { span }: Effect): string {
  const run = effects.find((each) => each.kind === "run" && each.span?.start === span?.start);
  return (run?.kind === "run" && run.argv[0]) || "";
}

const hostGrantOf = (address: string): HostGrant => ({
  host: address.replace(/:\d+$/, ""),
  port: parseAddress(address).port,
});

function hostsOf(effect: Effect): HostGrant[] {
  if (effect.kind === "service") return effect.hosts.map(hostGrantOf);
  if (effect.kind !== "connect") return [];
  const { host, port } = effect;
  // A grant on loopback opens a port that is closed for a reason, so there a missing port does not stand for all.
  if (host !== null && isLoopback(host) && !port) return WEB_PORTS.map((each) => ({ host, port: each }));
  return [{ host: host ?? "*", port }];
}

const whole = (path: string): Grants["writes"] => [{ path, needs: "in-place", isFolder: true }];

function writesOf(effect: Effect, effects: Effect[], runsUnread: boolean, world: World): Grants["writes"] {
  if (effect.kind === "service") return (effect.folders ?? []).flatMap(whole);
  if (effect.kind === "opaque") return effect.folder?.kind === "path" ? whole(effect.folder.path) : [];
  if (!isChange(effect) || effect.target.kind === "unknown") return [];
  const { target, how, by } = effect;
  if (target.kind === "within") return whole(target.path);
  const { path } = target;
  const isThere = world.entry(path) !== undefined;
  if (effect.kind === "write" && world.entry(path) === "folder") return whole(path);
  const isMoved = effects.some((each) => isChange(each) && each.how === "move" && each.by === by);
  const isRenamed = effect.kind === "delete" || isMoved || (how === "create" && !isThere);
  // Many programs write a file by replacing it. Only a redirection is sure not to.
  const needs = isRenamed || (by !== undefined && !runsUnread) ? "entry" : "in-place";
  return [{ path, needs, isFolder: effect.recursive === true || (how === "maybe" && !/[^/.]\.\w+$/.test(path)) }];
}

/** The credentials and secret variables that a command's services get. */
function signIns(
  { effects, findings }: Judgement,
  world: World,
): Pick<Grants, "withheld"> & { credentials: string[]; prefixes: string[]; state: string[] } {
  // `git fetch; ./tool` passes with no question, and must not hand the tool the user's keys.
  const unreadPrograms = [...new Set(effects.filter(mayDoAnything).map((effect) => typedProgram(effects, effect)))];
  const wasAsked = ({ span }: Effect): boolean => findings.some((finding) => finding.span?.start === span?.start);
  const signsIn = (effect: Effect): boolean =>
    wasAsked(effect) || unreadPrograms.every((program) => program === typedProgram(effects, effect));
  const services = effects.filter((effect) => effect.kind === "service");
  const signedIn = services.filter(signsIn);
  const usesSsh = effects.some(
    (effect) => effect.kind === "connect" && wasAsked(effect) && SSH_CLIENTS.includes(typedProgram(effects, effect)),
  );
  return {
    credentials: [
      ...signedIn.flatMap(({ credentials }) => credentials),
      ...(usesSsh ? [childOf(world.home, ".ssh")] : []),
    ],
    // A cloud tool refreshes its tokens in its own folder. git would share that with the project's hooks.
    state: signedIn
      .filter((service) => unreadPrograms.length === 0 && typedProgram(effects, service) !== "git")
      .flatMap(({ credentials }) =>
        credentials.filter((path) => world.entry(path) === "folder" && !path.endsWith("/.ssh")),
      ),
    prefixes: signedIn
      .filter(({ credentials }) => credentials.length > 0)
      .flatMap((service) => [typedProgram(effects, service), service.name])
      .map((name) => `${name.toUpperCase()}_`),
    withheld: services.filter((service) => !signsIn(service) && service.credentials.some(world.entry)),
  };
}

/** Beside unread code, a folder opens the keys in it only if they were asked about: `cat ~/.ssh/*.pub` was not. */
function namedPaths({ effects, findings }: Judgement, runsUnread: boolean, world: World): string[] {
  const secrets = new Set(
    findings.filter(({ rule }) => RULES[rule].answeredBy === "rule-naming-the-secret").map(({ effect }) => effect),
  );
  return effects.flatMap((effect, at) => {
    if (!("target" in effect) || effect.target.kind === "unknown") return [];
    const { path } = effect.target;
    const isGlance = effect.kind === "list" || (world.entry(path) === "folder" && !secrets.has(at));
    return runsUnread && isGlance ? [] : path;
  });
}

/** `npm version patch` commits and tags. */
const tagsVersion = ([program, verb]: (string | null)[]): boolean =>
  verb === "version" && ["npm", "pnpm", "yarn"].includes(program ?? "");

export function grantsOf(verdict: Judgement, world: World): Grants {
  const { effects, findings } = verdict;
  const runsUnread = effects.some(mayDoAnything);
  const runs = effects.flatMap((effect) => (effect.kind === "run" ? [effect.argv] : []));
  const programs = new Set(runs.map(([program]) => program ?? ""));
  const { credentials, state, prefixes, withheld } = signIns(verdict, world);
  const runsAny = (names: string[]): boolean => names.some((name) => programs.has(name));
  const setsUpGit = ([program, ...words]: (string | null)[]): boolean =>
    (program === "git" || program === "gh") && words.some((word) => SETS_UP_GIT.test(word ?? ""));
  return {
    runsUnread,
    writes: [...effects.flatMap((effect) => writesOf(effect, effects, runsUnread, world)), ...state.flatMap(whole)],
    reads: [...credentials, ...namedPaths(verdict, runsUnread, world)],
    hosts: effects.flatMap(hostsOf),
    withheld,
    sockets: !runsUnread && (credentials.length > 0 || runsAny(DAEMON_CLIENTS)) ? "all" : [],
    repository:
      !runsUnread || effects.some(({ kind }) => kind === "git") || runsAny(GIT_USERS) || runs.some(tagsVersion),
    gitSettings: !runsUnread && runs.some(setsUpGit),
    programs,
    keepsVariable: (name) =>
      !isSecretVariable(name) ||
      (findings.length > 0 && !runsUnread) ||
      prefixes.some((prefix) => name.startsWith(prefix)),
  };
}

/** Adds what a person has opened. */
export function withOpenings(grants: Grants, openings: Opening[], world: World): Grants {
  const all = (kind: Opening["kind"]): string[] => openings.flatMap((each) => (each.kind === kind ? each.what : []));
  const written = all("write").flatMap((path) =>
    world.entry(path) === "folder" ? whole(path) : [{ path, needs: "entry", isFolder: false } as const],
  );
  const gitSettings = grants.gitSettings || all("git").includes("settings");
  return {
    ...grants,
    writes: [...grants.writes, ...written],
    reads: [...grants.reads, ...all("read")],
    hosts: [...grants.hosts, ...all("connect").map(hostGrantOf)],
    sockets: grants.sockets === "all" ? "all" : all("socket"),
    repository: grants.repository || all("git").length > 0,
    gitSettings,
    keepsVariable: (name) => grants.keepsVariable(name) || all("variable").includes(name),
  };
}

export function opensNothing({ hosts, sockets, reads, writes, gitSettings }: Grants, world: World): boolean {
  const scope = new Scope(world);
  const isUsual = (path: string): boolean => isWithin(path, world.root) || scope.isTemp(path) || isHarmlessDevice(path);
  const isKey = (path: string): boolean => !isUsual(path) && (!!scope.secret(path) || scope.holdsCredentials(path));
  const goesOut = hosts.some(({ host }) => !isLoopback(host));
  return (
    !goesOut && sockets.length === 0 && !gitSettings && !reads.some(isKey) && writes.every(({ path }) => isUsual(path))
  );
}
