import { createInterface, emitKeypressEvents, type Interface, type Key } from "node:readline";
import { PassThrough } from "node:stream";

const BRACKETED_PASTE = { on: "\x1b[?2004h", off: "\x1b[?2004l" };

/** Keys that follow each other within this are one run of typing. */
const TYPING_PAUSE_MS = 700;

export interface LineOptions {
  signal?: AbortSignal;
  /** For the main prompt, which has a history and takes what was typed ahead. */
  completions?: string[];
}

type Press = [text: string | undefined, key: Key];

/** The terminal's keys, for the whole of a session: line editing while a line is wanted, Ctrl-C and Esc otherwise. */
export class Keyboard {
  /** Called on Ctrl-C, and on Esc, unless the main prompt is up. */
  onInterrupt: () => void = () => {};
  #editor?: { lines: Interface; isMain: boolean };
  #typedAhead: Press[] = [];
  #lastTypedAhead = 0;
  #history: string[] = [];
  #pasting?: string;
  #lastCancel = 0;
  readonly #pastes = new Map<string, string>();

  /** From the first prompt on. Until then Ctrl-C is a signal, which can end a start that hangs. */
  #listen(): void {
    if (process.stdin.isRaw) return;
    emitKeypressEvents(process.stdin);
    process.stdin.on("keypress", (...press: Press) => this.#press(...press));
    // A terminal that has hung up can be neither read nor set, and SIGHUP ends the session.
    process.stdin.on("error", () => {});
    process.once("exit", () => this.#grab(false));
    this.#grab(true);
  }

  /** Ctrl-C is a signal again, for a last hook that hangs. */
  release(): void {
    this.#grab(false);
    process.stdin.pause();
  }

  /** Nothing means that the person wants to leave: Ctrl-D, or Ctrl-C twice on an empty line. */
  readLine(prompt: string, { signal, completions }: LineOptions = {}): Promise<string | undefined> {
    signal?.throwIfAborted();
    const isMain = completions !== undefined;
    const lines = createInterface({
      // Keys come through `write`, so that none is lost between two prompts.
      input: new PassThrough(),
      output: process.stdout,
      terminal: true,
      prompt,
      history: isMain ? this.#history : [],
      historySize: 200,
      completer: (line: string) => [completions?.filter((each) => line && each.startsWith(line)) ?? [], line],
    });
    this.#editor = { lines, isMain };
    this.#listen();
    return new Promise((resolve, reject) => {
      const finish = (settle: () => void, newline: boolean): void => {
        signal?.removeEventListener("abort", withdraw);
        this.#editor = undefined;
        // Readline listens for its own close too, to let go of the terminal.
        lines.off("close", leave).close();
        if (newline) process.stdout.write("\n");
        settle();
      };
      const withdraw = (): void => finish(() => reject(signal?.reason), true);
      const leave = (): void => finish(() => resolve(undefined), true);
      signal?.addEventListener("abort", withdraw);
      lines.on("line", (line) => finish(() => resolve(this.#withPastes(line)), false));
      lines.on("close", leave);
      lines.on("SIGINT", () => this.#cancel(lines)).on("SIGTSTP", () => this.#suspend(lines));
      lines.prompt();
      // What was typed before a question appeared must never answer it.
      if (isMain) for (const press of this.#typedAhead.splice(0)) this.#press(...press);
    });
  }

  #cancel(lines: Interface): void {
    if (lines.line) {
      lines.write(null, { ctrl: true, name: "e" });
      lines.write(null, { ctrl: true, name: "u" });
    } else if (Date.now() - this.#lastCancel < 2000) {
      lines.close();
    } else {
      this.#lastCancel = Date.now();
      process.stdout.write("\r\x1b[K(Ctrl-C again, or Ctrl-D, leaves)\n");
      lines.prompt();
    }
  }

  #suspend(lines: Interface): void {
    this.#grab(false);
    process.kill(process.pid, "SIGTSTP");
    this.#grab(true);
    lines.prompt(true);
  }

  #grab(on: boolean): void {
    if (process.stdin.isRaw === on) return;
    process.stdin.setRawMode(on);
    process.stdout.write(on ? BRACKETED_PASTE.on : BRACKETED_PASTE.off);
  }

  #press(text: string | undefined, key: Key): void {
    if (key.name === "paste-start") this.#pasting = "";
    else if (key.name === "paste-end") this.#paste();
    else if (this.#pasting !== undefined) this.#pasting += text ?? "";
    else if (!this.#editor?.isMain && (key.name === "escape" || (key.ctrl && key.name === "c"))) {
      this.#typedAhead = [];
      this.onInterrupt();
    } else if (this.#editor?.isMain || (this.#editor && !this.#isStillTyping()))
      this.#editor.lines.write(text ?? "", key);
    else {
      this.#typedAhead.push([text, key]);
      this.#lastTypedAhead = key.name === "return" ? 0 : Date.now();
    }
  }

  /** A question that appears in the middle of "okay" must not be answered by the "y" and the Enter. */
  #isStillTyping(): boolean {
    return Date.now() - this.#lastTypedAhead < TYPING_PAUSE_MS;
  }

  /** Several lines stand in the editor as one label, so that pasting them does not send the first. */
  #paste(): void {
    const text = (this.#pasting ?? "").replace(/\r\n?/g, "\n").replace(/\n+$/, "");
    this.#pasting = undefined;
    const label = `[paste ${this.#pastes.size + 1}, ${text.split("\n").length} lines]`;
    const isPlain = text.length < 500 && !/\p{Cc}/u.test(text);
    if (!isPlain) this.#pastes.set(label, text);
    this.#press(isPlain ? text : label, {});
  }

  #withPastes(line: string): string {
    return line.replace(/\[paste \d+, \d+ lines\]/g, (label) => this.#pastes.get(label) ?? label);
  }
}
