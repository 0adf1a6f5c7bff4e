import { fire } from "../hooks/fire.ts";
import type { HookFiles, HooksInForce } from "../hooks/in-force.ts";
import { endRunningHooks } from "../hooks/process.ts";
import type { HookEvent, HookInput, HookOutcome } from "../hooks/shapes.ts";
import { messageOf } from "../platform/errors.ts";
import type { Checkout } from "./project.ts";
import type { Session } from "./session.ts";

/** Fires the shell hooks that are in force. */
export class Hooks {
  readonly #files: HookFiles;
  readonly #home: string;

  constructor(files: HookFiles, home: string) {
    this.#files = files;
    this.#home = home;
    process.once("exit", endRunningHooks);
  }

  /** Untrusted hooks count, because firing is what reports them. */
  has({ root, project }: Checkout, event: HookEvent): boolean {
    return this.#files.inForce(root, project.root).all.some((hook) => hook.event === event);
  }

  /** Never throws. */
  async fire(
    { root, project }: Checkout,
    input: HookInput,
    session: Session,
    hooks?: HooksInForce,
  ): Promise<HookOutcome> {
    try {
      const { hooksDone: done, hookEnvironment: env } = session;
      const doneBefore = done.size;
      const outcome = await fire(hooks ?? this.#files.inForce(root, project.root), input, {
        root,
        home: this.#home,
        env,
        done,
      });
      if (done.size > doneBefore) session.save("soon");
      return outcome;
    } catch (error) {
      const failure = `the ${input.event} hooks could not be run: ${messageOf(error)}`;
      return { runs: [], notices: [failure], blocked: input.event === "PreToolUse" ? failure : undefined };
    }
  }
}
