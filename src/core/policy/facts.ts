// All that a rule may know beside the effect that it looks at. The reader finds these out, each when it is asked for.
import type { Repository } from "../../platform/git/repository.ts";
import type { World } from "../../platform/world.ts";
import type { Effect, FileEffect } from "../effect.ts";
import type { GitEffect } from "../git-effect.ts";
import type { Memory } from "../memory.ts";
import type { FileAccess } from "../scope/access.ts";
import type { Scope } from "../scope/scope.ts";

export interface Facts {
  readonly world: World;
  readonly scope: Scope;
  readonly memory: Memory;
  /** Every effect of the action, in order. */
  readonly effects: readonly Effect[];
  /** What a git effect or a deletion takes of which there is no other copy, and which the session did not make. */
  unsavedWork(effect: GitEffect | FileEffect): Loss;
  /** Whether the session made a folder, and all that is in it now. */
  holdsOnlyOwnWork(folder: string, effect: FileEffect): boolean;
  /** Whether it is named like a build's output, with nothing in it that git tracks or that was moved there. */
  isBuildOutput(file: FileAccess): boolean;
  /** Undefined when the action has yet to make it. */
  repositoryOf(effect: GitEffect): Repository | undefined;
  /** The other work tree that holds a path, when the session began in a linked one. */
  otherWorkTreeAt(path: string | null | undefined): string | undefined;
  /** A clause that says whose stash the effect takes, when that is or may be another work tree's. */
  anothersStash(effect: GitEffect): string | undefined;
  /** The project's own remote: `origin`, or the only one. */
  ownRemote(): Remote | undefined;
}

export interface Remote {
  name: string;
  urls: readonly string[];
}

export type Loss = { goes: "none" } | { goes: "some"; what: string } | { goes: "unknown"; why: string };

/** Ends a reason. */
export function describeLoss(loss: Loss): string {
  if (loss.goes === "none") return "no unsaved work goes";
  return loss.goes === "some" ? `unsaved work would go: ${loss.what}` : `unsaved work may go, since ${loss.why}`;
}
