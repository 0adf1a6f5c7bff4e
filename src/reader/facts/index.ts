// What the policy asks about an action that has been read. These find facts, and decide nothing.
import type { Effect } from "../../core/effect.ts";
import type { Facts, Loss } from "../../core/policy/facts.ts";
import type { Analysis } from "../analysis.ts";
import { isBuildOutput } from "./build-output.ts";
import { ownRemote } from "./remote.ts";
import { holdsOnlyOwnWork, lossOf, repositoryOf } from "./unsaved-work.ts";
import { anothersStash, otherWorkTreeAt } from "./work-trees.ts";

export function factsOf({ world, scope, memory, effects }: Analysis): Facts {
  /** Each effect is looked into once. */
  let losses: Map<Effect, Loss> | undefined;
  const facts: Facts = {
    world,
    scope,
    memory,
    effects,
    unsavedWork(effect) {
      losses ??= new Map();
      const loss = losses.get(effect) ?? lossOf(effect, facts, losses.size);
      losses.set(effect, loss);
      return loss;
    },
    holdsOnlyOwnWork: (folder, effect) => holdsOnlyOwnWork(folder, effect, facts),
    isBuildOutput: (file) => isBuildOutput(file, facts),
    repositoryOf: (effect) => repositoryOf(effect, facts),
    otherWorkTreeAt: (path) => otherWorkTreeAt(path, facts),
    anothersStash: (effect) => anothersStash(effect, facts),
    ownRemote: () => ownRemote(facts),
  };
  return facts;
}
