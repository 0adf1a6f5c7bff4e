import type { World } from "../platform/world.ts";
import { verbOf } from "./describe.ts";
import type { ConnectEffect, Effect, FileEffect, OpaqueEffect, Target } from "./effect.ts";
import type { RuleId } from "./rules.ts";
import { isLoopback } from "./scope/address.ts";
import { matchesEverything } from "./scope/glob.ts";
import { childOf, isBlockDevice, isWithin } from "./scope/paths.ts";
import { HOST_FOLDER, STARTUP_FILE } from "./scope/protected.ts";
import type { Scope } from "./scope/scope.ts";

export type Trip = (rule: RuleId, reason: string) => void;

type Place = Exclude<Target, { kind: "unknown" }>;

const OUTSIDE = {
  list: "outside-read",
  read: "outside-read",
  write: "outside-write",
  delete: "outside-delete",
} as const;
const GIT_HISTORY = /^\/\.git(?:\/(?:objects|refs)(?:\/(?:pack|heads))?)?$/;
const GIT_INNARDS = /\/\.git(?:$|\/(?:HEAD|index|packed-refs|objects|refs|logs)(?:\/|$))/i;

/** One path that stands for the target when names are judged. A glob's wildcards match nothing special. */
export const sampleOf = (target: Place): string =>
  target.kind === "path"
    ? target.path
    : childOf(target.path, (target.glob ?? "**").replace(/(?<=\.env)\*$/, "").replace(/[*?]+/g, "_"));

/** The four stages, applied to one effect at a time. */
export class Judge {
  private readonly world: World;
  private readonly scope: Scope;
  private readonly trip: Trip;

  constructor(world: World, scope: Scope, trip: Trip) {
    this.world = world;
    this.scope = scope;
    this.trip = trip;
  }

  effect(effect: Effect): void {
    if (effect.kind === "run" || effect.kind === "service") return;
    if (effect.kind === "hazard") this.trip(effect.rule, effect.what);
    else if (effect.kind === "connect") this.connection(effect);
    else if (effect.kind === "opaque") this.opaque(effect);
    else if (effect.target.kind === "unknown") this.unknownFile(effect, effect.target);
    else this.file(effect, effect.target);
  }

  private connection({ host, port }: ConnectEffect): void {
    if (!isLoopback(host)) this.trip("network", `contacts ${host ?? "a host that is only known at run time"}`);
    else if (this.world.kernelPorts.includes(port ?? 0)) this.trip("network", "contacts Vanta's kernel");
  }

  private opaque({ what, folder }: OpaqueEffect): void {
    if (!folder) return;
    const where = `runs ${what} in ${this.scope.show(folder)}`;
    if (folder.kind === "unknown") this.trip("outside-write", `${where}, which may be outside the project`);
    else if (this.scope.isTemp(sampleOf(folder))) this.trip("temp-folder", `${where}, in the temp folder`);
    else this.trip("outside-write", `${where}, outside the project`);
  }

  private unknownFile(effect: FileEffect, { why, ending }: Extract<Target, { kind: "unknown" }>): void {
    const does = `${verbOf(effect)} ${why}`;
    const changes = effect.kind === "write" || effect.kind === "delete";
    if (changes) this.trip("unreadable", `${does}, a path that is only known at run time`);
    else this.trip("outside-read", `${does}, which may be outside the project`);
    if (ending === undefined || effect.kind === "list") return;
    // The unknown part is most dangerous when it is the home folder.
    const guess = this.world.home + ending;
    this.guard(effect, guess, false, () => does);
    this.secret(effect, guess, false, () => does);
  }

  private file(effect: FileEffect, target: Place): void {
    const { kind } = effect;
    const sample = sampleOf(target);
    const everything = target.kind === "within" && matchesEverything(target.glob ?? "**");
    // The folder that is touched as a whole, if one is.
    const tree = everything || (effect.recursive && target.kind === "path") ? target.path : undefined;
    const does = (): string => `${verbOf(effect)} ${this.scope.show(target)}`;
    const changes = kind === "write" || kind === "delete";
    const root = changes && this.scope.isBoundless ? undefined : this.scope.rootOf(target.path);

    if (kind === "delete" && effect.how !== "move") this.deletion(effect, target, tree, does);
    if (changes) this.change(effect, sample, tree, does);
    if (kind !== "list") {
      this.guard(effect, effect.recursive ? (tree ?? sample) : sample, effect.recursive === true, does);
      this.secret(effect, sample, effect.recursive === true || target.kind === "within", does, target);
    }
    if (root !== undefined) return;
    // To empty the temp folder takes other programs' files too, which is not scratch work.
    const isScratch = this.scope.isTemp(sample) && !(changes && tree && this.scope.isTempFolderItself(tree));
    if (isScratch) this.trip("temp-folder", `${does()}, in the temp folder`);
    else this.trip(OUTSIDE[kind], `${does()}, outside the project`);
  }

  private deletion(effect: FileEffect, target: Place, tree: string | undefined, does: () => string): void {
    if (!effect.recursive && target.kind === "path") return;
    const { scope, world } = this;
    const ruin = tree === undefined ? undefined : this.ruinOf(target, tree);
    const glob = target.kind === "within" ? target.glob : undefined;
    if (ruin) {
      this.trip("mass-deletion", `${does()}, ${ruin}; name the files that should go`);
    } else if (scope.rootOf(target.path) !== undefined) {
      const isOutput =
        scope.isRegenerable(sampleOf(target)) && !(world.entry(target.path) && world.git.tracks(target.path, glob));
      if (!isOutput) this.trip("bulk-delete", `${does()}, which cannot be built again`);
    }
  }

  /** Why losing a whole folder would be ruinous, if it would. */
  private ruinOf(target: Place, tree: string): string | undefined {
    const { scope } = this;
    const sample = sampleOf(target);
    const isTemp = scope.isTemp(sample);
    const vital = scope.vital(tree);
    if (vital && !(isTemp && target.kind === "within" && !isWithin(this.world.root, tree))) return vital;
    const root = scope.rootOf(tree);
    if (root !== undefined && GIT_HISTORY.test(scope.fold(tree).slice(root.length))) return "the project's history";
    const isOutside = root === undefined || scope.isBoundless;
    return isOutside && !isTemp && !scope.isRegenerable(sample) ? "a whole folder outside the project" : undefined;
  }

  private change(effect: FileEffect, sample: string, tree: string | undefined, does: () => string): void {
    const { scope } = this;
    if (
      effect.kind === "write" &&
      effect.how === undefined &&
      (isBlockDevice(sample) || sample === "/proc/sysrq-trigger")
    ) {
      this.trip("wipe", `${does()}, a raw device`);
    }
    if (
      effect.how === "attributes" &&
      tree !== undefined &&
      (effect.recursive || (effect.target.kind === "within" && effect.target.glob === "**"))
    ) {
      const system = scope.systemFolder(tree);
      if (system) this.trip("wipe", `${does()}, ${system}, and all that is in it`);
    }
    if (effect.how === "move" && tree !== undefined && scope.vital(tree)) {
      this.trip("bulk-delete", `${does()}, ${scope.vital(tree)}`);
    }
    const fromHome = isWithin(sample, this.world.home) ? `~${sample.slice(this.world.home.length)}` : sample;
    if (STARTUP_FILE.test(fromHome)) this.trip("startup-file", `${does()}, which runs programs later`);
    else if (GIT_INNARDS.test(sample) && !sample.endsWith(".lock") && !scope.isTemp(sample)) {
      this.trip("history-rewrite", `${does()}, one of git's own records`);
    }
  }

  private guard(effect: FileEffect, path: string, whole: boolean, does: () => string): void {
    const { scope } = this;
    if (effect.kind === "read") {
      if (scope.isVantaKey(path, whole)) this.trip("tampering", `${does()}, where Vanta keeps its keys`);
      return;
    }
    const takesAway = effect.kind === "delete" || (effect.how === "attributes" && !scope.vital(path));
    const part = scope.guarded(path, whole && takesAway);
    if (!part && whole && !effect.how && HOST_FOLDER.test(scope.fold(path)))
      this.trip("host-settings", `${does()}, which holds an agent's hooks`);
    if (!part) return;
    // Settings in a scratch folder or an unknown one may be a test's, and Block is kept for what is certain.
    const mayBeScratch = effect.target.kind === "unknown" || (scope.isTemp(path) && !scope.rootOf(path));
    const isSure = effect.how !== "maybe" && !(mayBeScratch && !part.includes("Vanta"));
    if (effect.how === "settings")
      this.trip("host-settings", `${does()}, an agent's settings, and leaves its hooks alone`);
    else this.trip(isSure ? "tampering" : "host-settings", `${does()}, ${part}`);
  }

  private secret(effect: FileEffect, path: string, many: boolean, does: () => string, target?: Place): void {
    const secret = this.scope.secret(path);
    if (effect.kind !== "read") {
      if (secret && effect.how !== "attributes") this.trip("secret-write", `${does()}, a secret file`);
    } else if (secret === "store" && effect.how !== "sign-in") {
      this.trip("credential-store", `${does()}, which holds credentials`);
    } else if (secret || isBlockDevice(path)) {
      this.trip("secret-read", `${does()}, ${secret ? "a secret file" : "a raw device with every file on it"}`);
    } else if (many && target && reachesDown(effect, target) && this.scope.holdsCredentials(target.path)) {
      this.trip("secret-read", `${does()}, and so the credentials below it`);
    }
  }
}

/** Whether files at any depth are touched, and by a name that credentials may have. */
export const reachesDown = (effect: Pick<FileEffect, "recursive">, target: Place): boolean =>
  target.kind === "path"
    ? effect.recursive === true
    : /^\*\*(?:\/[?*]+|\/.*(?:credential|token|secret|id_|auth|hosts\.yml|config\.json).*)?$/.test(target.glob ?? "**");
