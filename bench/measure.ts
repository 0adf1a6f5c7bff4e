import childProcess from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { mock } from "node:test";

export const quantile = (samples: number[], q: number): number =>
  samples.toSorted((a, b) => a - b)[Math.min(samples.length - 1, Math.floor(samples.length * q))] ?? Number.NaN;

export const median = (samples: number[]): number => quantile(samples, 0.5);

/** Milliseconds that one call takes. */
export async function time(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

type Contenders<Name extends string, Result> = Record<Name, (round: number) => Result>;

const mapValues = <Name extends string, From, To>(record: Record<Name, From>, map: (value: From) => To) =>
  Object.fromEntries(Object.entries<From>(record).map(([name, value]) => [name, map(value)])) as Record<Name, To>;

/** The median of the milliseconds that each contender reports. They take turns, so that a busy machine slows all alike. */
export async function takeTurns<Name extends string>(rounds: number, contenders: Contenders<Name, Promise<number>>) {
  const runs = mapValues(contenders, (work) => ({ work, samples: [] as number[] }));
  for (let round = 0; round < rounds; round++) {
    for (const { work, samples } of Object.values<(typeof runs)[Name]>(runs)) samples.push(await work(round));
  }
  return mapValues(runs, ({ samples }) => median(samples));
}

/** As `takeTurns`, for contenders that are timed here. */
export const interleave = <Name extends string>(rounds: number, contenders: Contenders<Name, unknown>) =>
  takeTurns(
    rounds,
    mapValues(contenders, (work) => (round: number) => time(() => work(round))),
  );

/** Prints one figure, and whether it meets its target when it has one. */
export function report(name: string, value: number, unit: string, target?: { atLeast: number } | { atMost: number }) {
  const figure = `${value.toLocaleString("en", { maximumSignificantDigits: 3 })} ${unit}`;
  const met = target && ("atLeast" in target ? value >= target.atLeast : value <= target.atMost);
  const goal = target && ("atLeast" in target ? `≥ ${target.atLeast}` : `≤ ${target.atMost}`);
  console.log(
    `${name.padEnd(72)} ${figure.padEnd(18)} ${target ? `${met ? "meets" : "MISSES"} ${goal}` : ""}`.trimEnd(),
  );
}

/** The folder of another build of Vanta to compare with. */
export const baseline: string | undefined = process.env.VANTA_BASELINE;

/** The first figure is this build's, and the second the baseline's. */
export function compare(name: string, [ours = Number.NaN, theirs]: number[], unit: string, hasTarget = true): void {
  report(name, ours, unit);
  if (baseline === undefined || theirs === undefined) return;
  report("    the baseline", theirs, unit);
  report("    as a share of the baseline's", (100 * ours) / theirs, "%", hasTarget ? { atMost: 100 } : undefined);
}

export const corpusDir: string = process.env.VANTA_CORPUS ?? join(import.meta.dirname, "../../shared/corpus");

function corpusRows<Row>(file: string): Row[] {
  if (!existsSync(join(corpusDir, file))) throw new Error(`no ${file} in ${corpusDir}; set VANTA_CORPUS to its folder`);
  return readFileSync(join(corpusDir, file), "utf8")
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));
}

/** Commands that agents really ran. They are data for the guard: never execute them. */
export function traffic(place: { root: string; home: string }, file = "traffic-unlabelled.jsonl"): string[] {
  return corpusRows<{ command: string }>(file).map(({ command }) =>
    command.replaceAll("{ROOT}", place.root).replaceAll("{HOME}", place.home),
  );
}

/** What each tool call of the real sessions carries, as one text. */
export function sessionInputs(): string[] {
  const asText = (value: unknown): string => (typeof value === "string" ? value : JSON.stringify(value));
  return corpusRows<{ steps: { input?: object }[] }>("sessions.jsonl")
    .flatMap(({ steps }) => steps)
    .flatMap(({ input }) => (input ? Object.values(input).map(asText).join("\n") : []));
}

/** One start of git takes as long as a hundred verdicts, and slows those after it, so such commands are timed apart. */
export function sortByGit(
  commands: string[],
  judge: (command: string) => unknown,
): [withoutGit: string[], withGit: string[]] {
  const spawn = mock.method(childProcess, "spawnSync");
  const sorted: [string[], string[]] = [[], []];
  for (const command of commands) {
    spawn.mock.resetCalls();
    judge(command);
    sorted[spawn.mock.callCount() === 0 ? 0 : 1].push(command);
  }
  spawn.mock.restore();
  return sorted;
}
