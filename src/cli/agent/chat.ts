import type { Session } from "../../agent/session.ts";
import { messageOf } from "../../platform/errors.ts";
import { print } from "../output.ts";
import type { Screen } from "./screen.ts";
import { INTERRUPTED } from "./signals.ts";
import { type Desk, isSlashCommand, runSlashCommand } from "./slash.ts";

const CAPTURE_LIFETIME_MS = 5 * 60_000;

/** Takes what the user sends, a message or a slash command, and holds what waits for the next message. */
export class Chat {
  /** Set by /exit. */
  isOver = false;
  readonly #session: Session;
  readonly #screen: Screen;
  #capture?: { png: Buffer; expiresAt: number };
  #remarks: string[] = [];

  constructor(session: Session, screen: Screen) {
    this.#session = session;
    this.#screen = screen;
  }

  /** Reports its own failures, and returns the exit code that they would deserve. */
  async send(line: string, signal: AbortSignal): Promise<number> {
    try {
      if (!isSlashCommand(line)) return await this.#message(line, signal);
      await runSlashCommand(this.#desk(signal), line);
      return 0;
    } catch (error) {
      if (signal.aborted) this.#screen.note("Interrupted.");
      else this.#screen.warn(messageOf(error));
      return signal.aborted ? INTERRUPTED : 1;
    }
  }

  async #message(text: string, signal: AbortSignal): Promise<number> {
    const capture = this.#capture;
    const png = capture && Date.now() < capture.expiresAt ? capture.png : undefined;
    this.#capture = undefined;
    if (capture && !png) this.#screen.warn("the capture is over 5 minutes old, and was not sent; /look takes another");
    const { end } = await this.#session.turn(text, signal, { png, remarks: this.#remarks.splice(0) });
    if (end !== "step-limit") return 0;
    this.#screen.warn("stopped at the step limit; tell it to go on, or raise --max-steps");
    return 1;
  }

  #desk(signal: AbortSignal): Desk {
    return {
      session: this.#session,
      signal,
      show: print,
      choose: (question, choices) => this.#screen.choose(question, choices, signal),
      attach: ({ png, remark }) => {
        if (png) this.#capture = { png, expiresAt: Date.now() + CAPTURE_LIFETIME_MS };
        if (remark) this.#remarks.push(remark);
      },
      detach: () => {
        this.#capture = undefined;
        this.#remarks = [];
      },
      leave: () => {
        this.isOver = true;
      },
    };
  }
}
