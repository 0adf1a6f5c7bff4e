// Which hooks run in a work tree. A project's own run only while they are what the operator trusted.

import { join } from "node:path";
import * as v from "valibot";
import { ConfigFile, parseJsonc, type Reading } from "../platform/config.ts";
import { sha256 } from "../platform/hash.ts";
import { RecentMap } from "../platform/recent.ts";
import { type HooksFile, parseHooks } from "./file.ts";
import { Fingerprints } from "./fingerprint.ts";
import { Latest } from "./latest.ts";
import type { Hook, TrustState } from "./shapes.ts";

export const HOOKS_FILE = ".vanta/hooks.json";
const MAX_PROJECTS = 500;

const hashes = v.record(v.string(), v.nullable(v.string()));
const grantSchema = v.object({
  project: v.string(),
  /** By path in the work tree: `hooks.json` and the scripts that it names. */
  hooks: hashes,
  plugins: hashes,
  /** The project's program tables. */
  programs: v.optional(hashes),
  /** The project's settings files that have allow rules. */
  rules: v.optional(hashes),
  /** Whether a PreToolUse hook is among them. */
  guards: v.boolean(),
  /** The operator's `PATH` at the time. */
  path: v.optional(v.string()),
});
const grantsSchema = v.record(v.string(), grantSchema);

/** What the operator trusted in one work tree. It serves every work tree of the project that has the same files. */
export type Grant = v.InferOutput<typeof grantSchema>;

export interface HooksInForce {
  /** The work tree whose `hooks.json` applies, and in which its hooks run. */
  folder: string;
  /** The user's, then the project's. */
  all: Hook[];
  state: TrustState;
  /** The grant that the project's hooks run under, or else the one that they have departed from. */
  grant?: Grant;
  /** The hash of the project's `hooks.json`, as it was parsed. */
  hash?: string;
  readings: Reading<HooksFile | Record<string, Grant>>[];
  notes: string[];
  halted?: string;
  notice?: string;
}

const NO_HOOKS: Reading<HooksFile> = { path: "", value: { hooks: [], notes: [] } };

export class HookFiles {
  readonly grants: ConfigFile<Record<string, Grant>>;
  readonly fingerprints = new Fingerprints();
  readonly #vantaHome: string;
  readonly #user: ConfigFile<HooksFile>;
  readonly #projects = new RecentMap<string, ConfigFile<HooksFile> | undefined>(MAX_PROJECTS);
  readonly #hashes = new WeakMap<Reading<HooksFile>, string>();
  readonly #latest = new RecentMap<string, Latest<HooksInForce>>(MAX_PROJECTS);

  constructor(vantaHome: string) {
    this.#vantaHome = vantaHome;
    this.#user = new ConfigFile(
      join(vantaHome, "hooks.json"),
      (text, path) => parseHooks(text, path, "user"),
      "operator",
    );
    this.grants = new ConfigFile(
      join(vantaHome, "trusted.json"),
      (text, path) => parseJsonc(grantsSchema, text, path),
      "operator",
    );
  }

  /** In the home folder, `.vanta` is the operator's and not a project's. */
  isProject(root: string): boolean {
    return join(root, ".vanta") !== this.#vantaHome;
  }

  /** Gives the same object while nothing has changed. */
  inForce(root: string, project: string): HooksInForce {
    const [user, grants, here] = [this.#user.read(), this.grants.read(), this.#read(root)];
    // Hooks that were never committed must not be left behind by moving to a new work tree.
    const folder = root === project || here.text !== undefined || here.problem || grants.value[root] ? root : project;
    const own = folder === root ? here : this.#read(folder);
    const hash = own.text === undefined ? undefined : (this.#hashes.get(own) ?? sha256(own.text));
    if (hash) this.#hashes.set(own, hash);
    const given = hash ? Object.values(grants.value).filter((grant) => grant.project === project) : [];
    const valid = given.find((grant) => grant.hooks[HOOKS_FILE] === hash && this.#scriptsAreAsTrusted(grant, folder));

    const latest = this.#latest.get(root) ?? new Latest();
    this.#latest.set(root, latest);
    return latest.of([user, grants, own, valid], () => {
      const grant = valid ?? grants.value[folder] ?? grants.value[project];
      const count = own.value.hooks.length;
      const hasChanged = !valid && grant?.hooks[HOOKS_FILE] !== undefined && (count > 0 || grant.guards);
      const state = hasChanged ? "changed" : count === 0 ? "none" : valid ? "trusted" : "untrusted";
      const unrun = `the hooks in ${join(folder, HOOKS_FILE)} ${hasChanged ? "have changed since they were" : "are not"} trusted`;
      return {
        folder,
        all: [...user.value.hooks, ...own.value.hooks],
        state,
        grant,
        hash,
        readings: [user, grants, ...(own === NO_HOOKS ? [] : [own])],
        notes: [...user.value.notes, ...own.value.notes],
        halted: hasChanged && grant.guards ? `${unrun}; the operator can review them with vanta trust` : undefined,
        notice:
          state === "changed" || state === "untrusted" ? `${unrun}, so they do not run; see vanta trust` : undefined,
      };
    });
  }

  /** A script that has gone is no change: nothing new can run, and the hook that needs it fails. */
  #scriptsAreAsTrusted({ hooks }: Grant, folder: string): boolean {
    try {
      return Object.entries(hooks).every(
        ([path, hash]) => path === HOOKS_FILE || (this.fingerprints.ofScript(join(folder, path)) ?? hash) === hash,
      );
    } catch {
      return false; // A script that cannot be read cannot be vouched for; `vanta trust` names it.
    }
  }

  #read(root: string): Reading<HooksFile> {
    if (!this.#projects.has(root)) {
      const parse = (text: string, path: string): HooksFile => parseHooks(text, path, "project");
      this.#projects.set(
        root,
        this.isProject(root) ? new ConfigFile(join(root, HOOKS_FILE), parse, "project") : undefined,
      );
    }
    return this.#projects.get(root)?.read() ?? NO_HOOKS;
  }
}
