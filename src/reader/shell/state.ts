import type { Function as FunctionNode } from "unbash";
import type { Variable, Variables } from "../analysis.ts";
import { ANY, concat, literal, NAME, unknown, type Value } from "../value.ts";

/**
 * One case of what a shell remembers between commands. Where commands may or may not run, each case is followed.
 * Besides named variables, `@` holds the arguments, `.` the working folder as it was written, `<3` and `>3` what a
 * descriptor was opened on, and `-name` an option that is on.
 */
export interface State {
  readonly cwd: string;
  readonly variables: Variables;
  readonly functions: ReadonlyMap<string, Definition>;
  /** The case in which a `cd` to a missing folder has failed. */
  readonly cdFailed: boolean;
  /** `set -e`. */
  readonly stopsOnError: boolean;
}

export type States = readonly State[];

export interface Definition {
  node: FunctionNode;
  /** Where the text that defines it starts in the action; undefined when it is not part of the action's own text. */
  offset: number | undefined;
}

/** The cases in which a command succeeds, and those in which it fails. */
export interface Exits {
  ok: States;
  failed: States;
}

const MAX_CASES = 6;

export const either = (states: States): Exits => ({ ok: states, failed: states });
export const succeeds = (state: State): Exits => ({ ok: [state], failed: [] });

export function withVariable(state: State, name: string, variable: Variable | undefined): State {
  const variables = new Map(state.variables);
  if (variable) variables.set(name, variable);
  else variables.delete(name);
  return { ...state, variables };
}

export const hasOption = ({ variables }: State, option: string): boolean =>
  variables.size > 0 && variables.has(`-${option}`);

const sameValue = (a: Value, b: Value | undefined): boolean =>
  a.text === b?.text &&
  a.file === b.file &&
  a.taint?.secret === b.taint?.secret &&
  a.taint?.fetched === b.taint?.fetched;

const UNKNOWN: Variable = { values: [unknown()] };

/** A variable that was never set is unknown, unless it is one such as HOME, which are all in upper case. */
function sameVariable(name: string, first: Variable | undefined, second: Variable | undefined): boolean {
  if (first === second) return true;
  if (!(first && second) && name[0] === name[0]?.toUpperCase()) return false;
  const [a, b] = [first ?? UNKNOWN, second ?? UNKNOWN];
  return (
    a.exported === b.exported &&
    a.isArray === b.isArray &&
    a.values.length === b.values.length &&
    a.values.every((value, at) => sameValue(value, b.values[at]))
  );
}

const sameFunctions = ({ functions: a }: State, { functions: b }: State): boolean =>
  a === b || (a.size === b.size && [...a].every(([name, { node }]) => b.get(name)?.node === node));

function sameState(a: State, b: State): boolean {
  if (a === b) return true;
  if (a.cwd !== b.cwd || a.cdFailed !== b.cdFailed || !sameFunctions(a, b) || a.stopsOnError !== b.stopsOnError)
    return false;
  if (a.variables === b.variables) return true;
  for (const [name, variable] of a.variables) if (!sameVariable(name, variable, b.variables.get(name))) return false;
  for (const [name, variable] of b.variables)
    if (!a.variables.has(name) && !sameVariable(name, variable, undefined)) return false;
  return true;
}

export const isAmong = (state: State, states: States): boolean => states.some((other) => sameState(state, other));

const isNumber = ({ text }: Value): boolean => text === NAME || /^-?\d+$/.test(text);

/** One case that covers all of these: whatever they disagree on is unknown. */
export function widen(states: States): State {
  const first = states[0] as State;
  const variables = new Map<string, Variable>();
  for (const name of new Set(states.flatMap((state) => [...state.variables.keys()]))) {
    const versions = states.map((state) => state.variables.get(name));
    const values = versions.flatMap((version) => version?.values ?? unknown());
    const isAgreed = versions.every((version) => sameVariable(name, version, versions[0]));
    const covering = values.every(isNumber) ? literal(NAME) : unknown(`$${name}`, concat(values).taint);
    variables.set(name, isAgreed ? (versions[0] ?? UNKNOWN) : { values: [covering], exported: versions[0]?.exported });
  }
  return {
    cwd: states.every(({ cwd }) => cwd === first.cwd) ? first.cwd : ANY,
    variables,
    functions: states.every(({ functions }) => functions === first.functions)
      ? first.functions
      : new Map(states.flatMap((state) => [...state.functions])),
    cdFailed: states.every((state) => state.cdFailed),
    stopsOnError: states.every((state) => state.stopsOnError),
  };
}

export function union(a: States, b: States): States {
  if (a === b || b.length === 0) return a;
  if (a.length === 0) return b;
  const added = b.filter((state) => !isAmong(state, a));
  if (added.length === 0) return a;
  const all = [...a, ...added];
  if (all.length <= MAX_CASES) return all;
  const groups = [all.filter((state) => !state.cdFailed), all.filter((state) => state.cdFailed)];
  return groups.filter((group) => group.length > 0).map(widen);
}

export const after = ({ ok, failed }: Exits): States => union(ok, failed);

export const joined = (a: Exits, b: Exits): Exits => ({
  ok: union(a.ok, b.ok),
  failed: union(a.failed, b.failed),
});

/**
 * Code that no case reaches is judged all the same, but not on the very values that kept it from running: after
 * `[ -n "$DIR" ] &&`, an empty DIR must not turn `"$DIR"/*` into `/*`.
 */
export function forDeadCode(state: State): State {
  const isEmpty = ([name, { values }]: [string, Variable]): boolean => name !== "IFS" && !values[0]?.text;
  return { ...state, variables: new Map([...state.variables].filter((entry) => !isEmpty(entry))) };
}
