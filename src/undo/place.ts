import type { Scope } from "../core/scope/scope.ts";
import type { World } from "../platform/world.ts";
import { redact } from "../secrets/redact.ts";
import type { History, Step } from "./history.ts";
import type { Change } from "./state.ts";
import type { Limits, Store } from "./store.ts";

/** A work tree, with what undo needs to keep or restore its files. */
export interface Place {
  store: Store;
  history: History;
  limits: Limits;
  world: World;
  scope: Scope;
}

const MAX_TITLE = 300;
const MAX_PATHS = 3;

/** Cut once with room to spare, so that masking is quick and a secret at the edge is still whole when it is masked. */
export const titleOf = (text: string): string => redact(text.slice(0, MAX_TITLE * 20)).slice(0, MAX_TITLE);

export const summaryOf = ({ scope }: Place, changes: Change[]): Pick<Step, "count" | "paths"> => ({
  count: changes.length,
  paths: changes.slice(0, MAX_PATHS).map(({ path }) => scope.show(path)),
});
