// One file effect, with what the policy asks about it.
import type { World } from "../../platform/world.ts";
import { verbOf } from "../describe.ts";
import type { FileEffect, KnownTarget } from "../effect.ts";
import { matchesEverything } from "./glob.ts";
import { childOf } from "./paths.ts";
import type { GuardPart, Scope } from "./scope.ts";
import type { Secret } from "./secrets.ts";

/** One path that stands for the target when names are judged. A glob's wildcards match nothing special. */
export const sampleOf = (target: KnownTarget): string =>
  target.kind === "path"
    ? target.path
    : childOf(target.path, (target.glob ?? "**").replace(/(?<=\.env)\*$/, "").replace(/[*?]+/g, "_"));

/** Whether files at any depth are touched, and by a name that credentials may have. */
export const reachesDown = (effect: Pick<FileEffect, "recursive">, target: KnownTarget): boolean =>
  target.kind === "path"
    ? effect.recursive === true
    : /^\*\*(?:\/[?*]+|\/.*(?:credential|token|secret|id_|auth|hosts\.yml|config\.json).*)?$/.test(target.glob ?? "**");

export class FileAccess {
  readonly effect: FileEffect;
  /** Undefined when the path is only known at run time. */
  readonly target: KnownTarget | undefined;
  /** The path whose name is judged. An unknown start is taken to be the home folder, where it is most dangerous. */
  readonly path: string;
  /** The folder that is touched as a whole, if one is. */
  readonly tree: string | undefined;
  readonly changes: boolean;
  readonly area: "project" | "temp" | "outside" | "unknown";
  readonly secret: Secret | undefined;
  /** The part of the guard that it changes. */
  readonly guard: GuardPart | undefined;
  readonly #scope: Scope;

  constructor(effect: FileEffect, scope: Scope, { home }: World) {
    const { kind, target, recursive } = effect;
    this.effect = effect;
    this.#scope = scope;
    this.changes = kind === "write" || kind === "delete";
    if (target.kind === "unknown") {
      this.path = target.ending === undefined ? "" : home + target.ending;
      this.area = "unknown";
    } else {
      const isWhole = target.kind === "within" ? matchesEverything(target.glob ?? "**") : recursive;
      this.target = target;
      this.path = sampleOf(target);
      this.tree = isWhole ? target.path : undefined;
      this.area = this.#areaOf(target);
    }
    this.secret = kind === "list" ? undefined : scope.secret(this.path);
    this.guard = this.changes ? scope.guarded(this.reach, this.isRecursive && this.#takesAway()) : undefined;
  }

  get isRecursive(): boolean {
    return this.effect.recursive === true && this.target !== undefined;
  }

  /** The highest path that it reaches. */
  get reach(): string {
    return this.isRecursive ? (this.tree ?? this.path) : this.path;
  }

  /** "deletes src/old". */
  get does(): string {
    return `${verbOf(this.effect)} ${this.#scope.show(this.effect.target)}`;
  }

  #takesAway(): boolean {
    const { kind, how } = this.effect;
    return kind === "delete" || (how === "attributes" && !this.#scope.vital(this.reach));
  }

  #areaOf(target: KnownTarget): "project" | "temp" | "outside" {
    const scope = this.#scope;
    if (!(this.changes && scope.isBoundless) && scope.rootOf(target.path) !== undefined) return "project";
    // To empty the temp folder takes other programs' files too, which is not scratch work.
    const emptiesTemp = this.changes && this.tree !== undefined && scope.isTempFolderItself(this.tree);
    return scope.isTemp(this.path) && !emptiesTemp ? "temp" : "outside";
  }
}
