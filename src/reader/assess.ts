import type { AddedTables } from "../catalog/table.ts";
import { type Action, toCall } from "../core/action.ts";
import { FAULT, judge } from "../core/judge.ts";
import { emptyMemory, type Lesson, type Memory } from "../core/memory.ts";
import type { Verdict } from "../core/verdict.ts";
import { messageOf } from "../platform/errors.ts";
import type { World } from "../platform/world.ts";
import { Analysis } from "./analysis.ts";
import { factsOf } from "./facts/index.ts";
import { lessonOf } from "./lesson.ts";
import { NEEDS_WATCHING, PastLimit, withDeadline } from "./limits.ts";
import { addedTables } from "./programs/added/load.ts";
import { readSecrets } from "./secrets/index.ts";
import { readCall, readers } from "./tools/call.ts";

export interface Assessment {
  verdict: Verdict;
  /** What the session will know once the action has run. */
  next?: Lesson;
}

const NO_MEMORY = emptyMemory();

function cutShort(error: unknown): string {
  if (error instanceof RangeError && error.message.includes("call stack"))
    return "cannot be read: it is nested too deep";
  return error instanceof PastLimit ? `cannot be read: ${error.message}` : `${FAULT}: ${messageOf(error)}`;
}

/**
 * Never throws, and all that was found before a limit or a failure still counts. A watchdog costs more than an ordinary
 * verdict does, so only an action that turns out to be large is begun again under one.
 */
function read(action: Action, world: World, memory: Memory, added: AddedTables, isWatched = false): Analysis {
  const analysis = new Analysis(world, memory, readers, isWatched, added);
  const readAll = (): void => {
    const call = toCall(action);
    readCall(analysis, call);
    readSecrets(analysis, call);
  };
  try {
    if (isWatched) withDeadline(readAll);
    else readAll();
  } catch (error) {
    if (error === NEEDS_WATCHING) return read(action, world, memory, added, true);
    analysis.effects.push({ kind: "unreadable", what: cutShort(error) });
  }
  if (added.problem) analysis.effects.push({ kind: "unreadable", what: added.problem });
  return analysis;
}

/** Reads an action as the next one of a session, and judges it. Never throws. */
export function assessIn(memory: Memory | undefined, action: Action, world: World): Assessment {
  const assessBy = (tables: AddedTables): Assessment => {
    const analysis = read(action, world, memory ?? NO_MEMORY, tables);
    const verdict = judge(factsOf(analysis));
    return { verdict, next: memory && lessonOf(analysis, toCall(action), verdict) };
  };
  const added = addedTables(world);
  const assessment = assessBy(added);
  if (added.sources.length === 0 || assessment.verdict.risk === "block") return assessment;
  // Whatever is a Block without the added tables stays one.
  const builtIn = assessBy({ sources: [], setAside: added.sources });
  return builtIn.verdict.risk === "block" ? builtIn : assessment;
}

/** Judges an action that belongs to no session. */
export const assess = (action: Action, world: World): Verdict => assessIn(undefined, action, world).verdict;
