import type { AddedTables } from "../catalog/table.ts";
import type { Effect, Span } from "../core/effect.ts";
import type { Memory } from "../core/memory.ts";
import { matchesGlob } from "../core/scope/glob.ts";
import { isBelow } from "../core/scope/paths.ts";
import { Scope } from "../core/scope/scope.ts";
import type { World } from "../platform/world.ts";
import { Disk } from "./disk.ts";
import { MAX_STEPS, NEEDS_WATCHING, PastLimit, SMALL_STEPS, SMALL_STRIDE } from "./limits.ts";
import { mergeTaint, unknown, type Value } from "./value.ts";

export interface Variable {
  /** One value, or an array's elements. */
  readonly values: readonly Value[];
  readonly exported?: boolean;
  readonly isArray?: boolean;
}

export type Variables = ReadonlyMap<string, Variable>;

/** The circumstances in which a command or a piece of code runs. */
export interface Frame {
  /** The working folder. It holds marks when it is not fully known. */
  readonly cwd: string;
  readonly variables: Variables;
  /** What is piped or redirected in; undefined when nothing is. */
  readonly stdin: Value | undefined;
  readonly span: Span | undefined;
  /** The `run` effect that the next effects are caused by. */
  readonly by: number | undefined;
  /** The other host or the container in which this runs. Its paths are not local paths. */
  readonly elsewhere: string | undefined;
  /** Set within a script file: whether it is committed and unchanged, so that what is merely unknown does not count. */
  readonly isCommitted: (() => boolean) | undefined;
  /** True in the case where a `cd` has failed and the commands after it run in the wrong folder. */
  readonly cdFailed: boolean;
  readonly depth: number;
}

/** Every frame is made with every field, in this order: V8 copies objects of one shape much faster. */
export function causedBy(frame: Frame, by: number | undefined): Frame {
  const { cwd, variables, stdin, span, elsewhere, isCommitted, cdFailed, depth } = frame;
  return { cwd, variables, stdin, span, by, elsewhere, isCommitted, cdFailed, depth };
}

/** Commands run commands, so the readers are handed down to them. Each returns what is printed. */
export interface Readers {
  command(analysis: Analysis, frame: Frame, argv: readonly Value[]): Value;
  /** `args` start with `$0`. */
  shell(analysis: Analysis, frame: Frame, script: string, args: readonly Value[], program: string): Value;
}

/** A command is parsed after it is recorded, and its words say as much. */
const identityOf = (effect: Effect): string =>
  JSON.stringify(effect.kind === "run" ? { ...effect, command: undefined } : effect);

const withoutPlace = (effect: Effect): string => identityOf({ ...effect, span: undefined, by: undefined });

/** All that is gathered while one action is read. */
export class Analysis {
  readonly world: World;
  /** What the session's earlier actions did. */
  readonly memory: Memory;
  /** The program tables that count besides the built-in ones. */
  readonly added: AddedTables;
  readonly readers: Readers;
  readonly scope: Scope;
  readonly disk: Disk;
  readonly effects: Effect[] = [];
  /** The content of files that earlier commands of the action write, and the taint of folders that they fill. A git
   * alias that it sets is kept under its name, `alias.x`. */
  readonly written = new Map<string, Value>();
  /** Those of them that a compiler or another tool has made, and so the project's own code. */
  readonly built = new Set<string>();
  /** Those of them that hold nothing of what was there before. */
  readonly replaced = new Set<string>();
  /** For each manifest that the action installs from, all the packages that it then declares. */
  readonly acceptedPackages = new Map<string, string[]>();
  /** Places that the action moves something to, which are then not regenerable, whatever their name. */
  readonly movedTo: string[] = [];
  /** The script files being read, so that one which calls itself is read once. */
  readonly openScripts: string[] = [];
  /** Set once the action downloads or unpacks something: a script that does not exist yet may then be a stranger's. */
  downloaded: string | undefined;
  /** Each program that sends something away, with what it was given. */
  readonly sends: { recipient: string; frame: Frame }[] = [];
  /** The literal text of arguments that a table marks as secret. */
  readonly secretArguments: string[] = [];
  /** The `run` effects of the commands that have succeeded if the one being read runs at all. */
  readonly succeeded: number[] = [];
  /** The substitutions whose value was followed although they can fail, and the ones that this reading takes to. */
  readonly fallible = new Set<string>();
  failing: readonly string[] = [];
  /** What is known of the variables that the host's shell starts with. They only say where a command will act. */
  inherited: Readonly<Record<string, string>> | undefined;
  private readonly isWatched: boolean;
  private work = { steps: 0 };
  private conditions = 0;
  private seen: Map<string, number> | undefined;

  constructor(
    world: World,
    memory: Memory,
    readers: Readers,
    isWatched: boolean,
    added: AddedTables = { sources: [] },
  ) {
    this.added = added;
    this.isWatched = isWatched;
    this.memory = memory;
    this.world = world;
    this.readers = readers;
    this.scope = new Scope(world);
    this.disk = new Disk(world, (steps) => this.spend(steps));
  }

  spend(steps: number): void {
    this.work.steps += steps;
    if (!this.isWatched && (steps >= SMALL_STRIDE || this.work.steps > SMALL_STEPS)) throw NEEDS_WATCHING;
    if (this.work.steps > MAX_STEPS) throw new PastLimit("it is too long or too intricate to follow");
  }

  /** For reading the same text in another way. It starts from the disk as it is, and spends this one's steps. */
  fork(): Analysis {
    const fork = new Analysis(this.world, this.memory, this.readers, this.isWatched, this.added);
    fork.work = this.work;
    fork.failing = this.failing;
    fork.inherited = this.inherited;
    return fork;
  }

  /** Takes in what a fork has found and this reading has not. */
  join(fork: Analysis): void {
    const found = new Map(this.effects.map((effect, index) => [withoutPlace(effect), index]));
    const places: number[] = [];
    for (const effect of fork.effects) {
      const by = effect.by === undefined ? undefined : places[effect.by];
      places.push(found.get(withoutPlace(effect)) ?? this.effects.push({ ...effect, by }) - 1);
    }
    for (const [path, content] of fork.written) {
      const own = this.written.get(path) ?? content;
      this.written.set(path, { ...own, taint: mergeTaint(own.taint, content.taint) });
    }
    for (const { recipient, frame } of fork.sends)
      this.sends.push({ recipient, frame: { ...frame, by: frame.by === undefined ? undefined : places[frame.by] } });
    this.secretArguments.push(...fork.secretArguments);
    for (const substitution of fork.fallible) this.fallible.add(substitution);
    this.disk.doubtfulLink ??= fork.disk.doubtfulLink;
  }

  /** Reads commands that may not run, so that what they write may not be there. */
  conditionally<T>(read: () => T): T {
    this.conditions++;
    const result = this.disk.provisionally(read);
    this.conditions--;
    return result;
  }

  get isConditional(): boolean {
    return this.conditions > 0;
  }

  /** What an earlier command has put at a path: by its name, through a glob, or as part of a copied folder. */
  contentOf(path: string): Value | undefined {
    const named = this.written.get(path);
    if (named || this.written.size === 0) return named;
    this.spend(this.written.size >> 3);
    for (const [place, content] of this.written) {
      if (content.file !== undefined && isBelow(path, place))
        return { ...content, file: content.file + path.slice(place.length) };
      const isAsDeep = place.includes("**") || place.split("/").length === path.split("/").length;
      if (/[*?[]/.test(place) && isAsDeep && matchesGlob(place.replaceAll("**/", "*"), path))
        return unknown(place, content.taint);
    }
    return undefined;
  }

  /** Adds an effect and returns its index. */
  add(effect: Effect): number {
    this.spend(2);
    if (this.seen) {
      const key = identityOf(effect);
      this.spend(key.length >> 8);
      const earlier = this.seen.get(key);
      if (earlier !== undefined) return earlier;
      this.seen.set(key, this.effects.length);
    }
    this.effects.push(effect);
    return this.effects.length - 1;
  }

  /** Called before code is read a second time, as a loop's body is. From then on, equal effects are kept once. */
  expectRepeats(): void {
    this.seen ??= new Map(this.effects.map((effect, index) => [identityOf(effect), index]));
  }
}
