import type { Frame, Variable } from "./analysis.ts";
import { Footprint, toValue, type Word } from "./footprint.ts";
import { downloadedFrom } from "./lesson.ts";
import { ANY, derive, show, unknown, type Value } from "./value.ts";

export { toValue, type Word };

/** How a nested command's circumstances differ from its parent's. */
export interface Nesting {
  cwd?: Word;
  env?: Record<string, Value>;
  /** Null for no input; by default the parent's is inherited. */
  stdin?: Value | null;
  /** The other host or the container in which it runs. */
  elsewhere?: string;
  /** The program that reads shell text: `sh` unless it is named. `$SHELL` is the user's own, bash or zsh. */
  shell?: string;
}

/** What a program, a tool or a piece of inline code is given to say what it does, and to run other code. */
export class Context extends Footprint {
  /** Runs a program with these arguments. Returns what it prints. */
  run(argv: readonly Word[], nesting?: Nesting): Value {
    return this.taken(this.analysis.readers.command(this.analysis, this.nested(nesting), argv.map(toValue)));
  }

  /** Hands text to a shell, with `args` as `$0`, `$1`… Returns what it prints. */
  shell(script: Word, nesting?: Nesting, args: readonly Value[] = []): Value {
    const given = this.frame.isCommitted
      ? args
      : args.map((arg): Value => (arg.text.includes(ANY) ? { ...arg, taint: { ...arg.taint, given: true } } : arg));
    const text = this.code(toValue(script), "shell");
    if (text === undefined) return unknown("a script's output");
    return this.taken(
      this.analysis.readers.shell(this.analysis, this.nested(nesting), text, given, nesting?.shell ?? "sh"),
    );
  }

  /**
   * The text of a value that is about to run as code, or undefined when there is none to read. Code that is downloaded
   * or unknown is reported here. Partly known text is returned with its marks.
   */
  code(given: Value, language: string): string | undefined {
    const value = this.withEarlierText(given);
    if (value.taint?.given) this.frame = { ...this.frame, isCommitted: undefined };
    if (value.taint?.fetched) this.act("execute download", `runs ${value.taint.fetched} as ${language} code`);
    if (value.file !== undefined) return this.codeInFile(value.file);
    if (value.text.includes(ANY) && !value.taint?.fetched) {
      this.unreadableCode(`runs ${language} code that is only known at run time: ${value.source ?? show(value)}`);
    }
    this.analysis.spend(value.text.length >> 6);
    return value.text.trim() === ANY ? undefined : value.text;
  }

  /** As `code`, for a script file that is being run. */
  script(path: Word, language: string): string | undefined {
    if (!this.frame.elsewhere || toValue(path).text === "-") return this.code(this.read(path), language);
    this.opaque(show(toValue(path)));
    return undefined;
  }

  /** From here on, what this program does comes from a file with this text, such as a script or `package.json`. */
  follows(file: string, text: string): void {
    const origin = this.taint?.fetched ? undefined : downloadedFrom(this.analysis, { kind: "path", path: file });
    if (origin) this.act("execute download", `follows ${this.analysis.scope.show(file)}, which holds ${origin}`);
    let committed: boolean | undefined;
    const isCommitted = (): boolean => {
      const { written, scope } = this.analysis;
      if (committed !== undefined) return committed;
      committed = !written.has(file);
      if (!committed || scope.isInstalled(file)) return committed;
      const held = this.world.git.repositoryOf(file)?.committedText(file);
      if (held?.failure)
        this.add({ kind: "unreadable", what: `cannot tell whether ${scope.show(file)} is committed: ${held.failure}` });
      committed = held?.value === text;
      return committed;
    };
    this.frame = { ...this.frame, isCommitted };
  }

  /**
   * The whole of a script that the action has appended to. One outside the project stays unknown, and so does one whose
   * last line the appended text would continue.
   */
  withEarlierText(value: Value): Value {
    const { appendedTo: file, text } = value;
    if (file === undefined || !text.startsWith(`${ANY}\n`) || this.analysis.scope.isForeign(file)) return value;
    const earlier = this.fileText(file);
    return earlier === "" || earlier?.endsWith("\n") ? derive(value, earlier + text.slice(2)) : value;
  }

  private taken(output: Value): Value {
    this.absorb(output.taint);
    return output;
  }

  private nested({ cwd, env, stdin, elsewhere }: Nesting = {}): Frame {
    const { frame } = this;
    const added = Object.entries(env ?? {}).map(([name, value]): [string, Variable] => [
      name,
      { values: [value], exported: true },
    ]);
    const inherited = elsewhere ? [] : frame.variables;
    return {
      ...frame,
      cwd: elsewhere ? "/" : cwd === undefined ? frame.cwd : this.folderAt(cwd),
      variables: added.length > 0 || elsewhere ? new Map([...inherited, ...added]) : frame.variables,
      stdin: stdin === undefined ? frame.stdin : (stdin ?? undefined),
      elsewhere: elsewhere ?? frame.elsewhere,
      depth: frame.depth + 1,
    };
  }

  private codeInFile(file: string): string | undefined {
    const { scope, downloaded } = this.analysis;
    const text = this.fileText(file);
    if (scope.isForeign(file))
      this.act("execute outside-code", `runs ${scope.show(file)}, a script outside the project`);
    if (text !== undefined) {
      this.follows(file, text);
      return text;
    }
    if (this.world.entry(file) && !scope.secret(file))
      this.unreadableCode(`runs ${scope.show(file)}, which is too long or not a plain file`);
    else if (downloaded) this.act("execute download", `runs ${scope.show(file)}, which may come from ${downloaded}`);
    this.opaque(scope.show(file));
    return undefined;
  }
}
