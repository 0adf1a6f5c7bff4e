// The work trees in which past calls were made, each with today's policy. Nothing here writes anything.
import { statSync } from "node:fs";
import { dirname } from "node:path";
import { isWithin } from "../core/scope/paths.ts";
import { gitFacts } from "../platform/git/facts.ts";
import { type AskGit, askGitNow, type Fact, keyOf } from "../platform/git/run.ts";
import type { Homes } from "../platform/home.ts";
import { findRoot, gitFoldersOf, mainRootOf } from "../platform/project.ts";
import { RecentMap } from "../platform/recent.ts";
import { localWorld, realPath, type World } from "../platform/world.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { type Policy, PolicyFiles } from "../settings/policy.ts";
import { policiesOf, type ScenarioPolicies } from "./scenarios.ts";
import type { PastCall } from "./transcripts/reader.ts";

const OPEN_SITES = 200;
const KNOWN_FOLDERS = 5000;
const GIT_ANSWERS = { short: 2000, long: 8, longFrom: 8192 };

/** A work tree in which agents have worked. */
export interface Site {
  policy: Policy;
  policies: ScenarioPolicies;
  world: World;
  isGone: boolean;
}

function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** The disk is taken as it is now, so each past commit would start git for the same answer. */
function rememberingGit(): AskGit {
  const short = new RecentMap<string, Fact<string>>(GIT_ANSWERS.short);
  const long = new RecentMap<string, Fact<string>>(GIT_ANSWERS.long);
  return (query) => {
    const key = keyOf(query);
    const answer = short.get(key) ?? long.get(key) ?? askGitNow(query);
    ((answer.value?.length ?? 0) + key.length > GIT_ANSWERS.longFrom ? long : short).set(key, answer);
    return answer;
  };
}

export class Sites {
  readonly #homes: Homes;
  readonly #files: PolicyFiles;
  readonly #roots = new RecentMap<string, string>(KNOWN_FOLDERS);
  readonly #sites = new RecentMap<string, Site>(OPEN_SITES);
  readonly #askGit = rememberingGit();

  constructor(homes: Homes) {
    this.#homes = homes;
    this.#files = new PolicyFiles(homes);
  }

  rootOf({ folder, source }: PastCall): string {
    return source === "log" ? folder : (this.#roots.get(folder) ?? this.#findRoot(folder));
  }

  of(past: PastCall): Site {
    const root = this.rootOf(past);
    return this.#sites.get(root) ?? this.#open(root);
  }

  /** The site's world with more folders that count as inside. */
  worldWith({ world }: Site, folders: string[]): World {
    if (folders.length === 0) return world;
    const roots = [...world.otherRoots(), ...folders.map(realPath).filter((folder) => !isWithin(world.home, folder))];
    return { ...world, otherRoots: () => roots };
  }

  /** A folder that is gone belongs to the repository around it, unless that is the whole home folder. */
  #findRoot(folder: string): string {
    let left = folder;
    while (!isFolder(left)) left = dirname(left);
    const around = findRoot(left);
    const belongs = left === folder || (around !== realPath(this.#homes.home) && gitFoldersOf(around) !== undefined);
    const root = belongs ? around : folder;
    this.#roots.set(folder, root);
    return root;
  }

  #open(root: string): Site {
    const isGone = !isFolder(root);
    const policy = this.#files.policyOf(root, isGone ? root : mainRootOf(root));
    const site = { policy, policies: policiesOf(policy), world: this.#worldOf(root, policy.settings.roots), isGone };
    // From here on the report masks the values in the project's secret files too.
    if (!isGone) secretsOf(site.world).refresh();
    this.#sites.set(root, site);
    return site;
  }

  #worldOf(root: string, extraRoots: string[]): World {
    const world = localWorld({ root, ...this.#homes, extraRoots });
    const otherRoots = world.otherRoots();
    return { ...world, otherRoots: () => otherRoots, git: gitFacts(world, this.#askGit), isAfterwards: true };
  }
}
