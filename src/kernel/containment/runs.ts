// Commands from the moment that their ticket is taken: what they start with, and what is told and logged of them.
import { randomUUID } from "node:crypto";
import type { AuditEvent } from "../../audit/event.ts";
import type { ToolCall } from "../../core/action.ts";
import { hostNamed } from "../../hosts/index.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { RecentMap } from "../../platform/recent.ts";
import type { World } from "../../platform/world.ts";
import { readsSecret } from "../../secrets/revealed.ts";
import type { Checkout } from "../project.ts";
import { screenResult } from "../secrets-in-results.ts";
import { Confinement } from "./confinement.ts";
import { clearStep } from "./departures.ts";
import { mayRunHooks, redirectHooks, verdictOfHook } from "./git-hooks.ts";
import type { Judgement } from "./grants.ts";
import type { Variables } from "./network.ts";
import { isOutside } from "./openings.ts";
import { trustedPath } from "./programs.ts";
import type { Actor, Asker, Questions } from "./questions.ts";
import { stepsOf } from "./steps.ts";
import type { Departure, Supervised, Uncontained } from "./supervision.ts";
import { isBy, type Ticket, type Tickets } from "./tickets.ts";

type Assessed = { verdict: Judgement };

export interface RunParts {
  home: string;
  vantaHome: string;
  projects: { checkout(root: string): Checkout };
  assessor: {
    worldOf(checkout: Checkout): World;
    assessIn(memory: undefined, checkout: Checkout, call: ToolCall, textLength: number): Assessed | Promise<Assessed>;
  };
}

const MAX_REMEMBERED = 64;

export class Runs implements Supervised {
  readonly #kernel: RunParts;
  readonly #tickets: Tickets;
  readonly #questions: Questions;
  /** The latest commands, by ticket, for their output and for what they left in the background. */
  readonly #recent = new RecentMap<string, Confinement>(MAX_REMEMBERED);
  readonly #hookTickets = new RecentMap<string, Ticket>(MAX_REMEMBERED);
  readonly #maskedOnce = new WeakSet<Confinement>();

  constructor(kernel: RunParts, tickets: Tickets, questions: Questions) {
    this.#kernel = kernel;
    this.#tickets = tickets;
    this.#questions = questions;
  }

  start(id: string, script: string, cwd: string, env: Variables): Confinement | Uncontained {
    const ofGit = this.#hookTickets.get(id);
    if (ofGit) return this.#confine({ ...ofGit, id: randomUUID(), isStep: true, verdict: verdictOfHook(cwd) }, env);
    const ticket = id ? this.#tickets.take(id) : this.#tickets.takeFor(script, cwd);
    if (id && !ticket) throw new VantaError("missing", "this command's ticket was used or has expired; try it again");
    if (!ticket) return { variables: {} };
    if (ticket.prompted) this.#questions.open(ticket, ticket.name).grant(ticket.prompted);
    if (ticket.openings.some(isOutside)) return { variables: {} };
    return ticket.onlyHooks ? { variables: this.#containHooks(ticket, env) } : this.#confine(ticket, env);
  }

  async step(from: Confinement, words: string[], cwd: string, env: Variables): Promise<Departure | undefined> {
    const checkout = this.#checkoutOf(from.ticket);
    await from.takeOverGitSettings();
    const cleared = await clearStep(from, { words, cwd, env }, async (command) => {
      const call = { tool: "shell_cmd", input: { command }, cwd };
      return (await this.#kernel.assessor.assessIn(undefined, checkout, call, command.length)).verdict;
    });
    if (!cleared) return undefined;
    const { command, verdict, runsUnread } = cleared;
    const runsHooks = stepsOf(verdict).some((step) => mayRunHooks(step, from.world));
    if (!runsUnread && (runsHooks || from.ticket.contain === "unread")) {
      // Unread code beside it can still plant a hook, so any git that runs outside has them contained.
      const isChanging = verdict.effects.some(({ kind }) => kind === "git");
      // Git takes no program from the project's folders, while a hook needs those of its virtual environment.
      const hooks = isChanging ? { ...this.#containHooks(from.ticket, from.env), VANTA_HOOK_PATH: env.PATH } : {};
      return { ...cleared, variables: { ...cleared.variables, ...hooks } };
    }
    const ticket = this.#tickets.issue({
      ...from.ticket,
      contain: "always",
      prompted: undefined,
      isStep: true,
      command,
      cwd,
      verdict,
    });
    return { ...cleared, ticket };
  }

  async end(confinement: Confinement, hasFailed: boolean): Promise<string | undefined> {
    await confinement.tidy();
    return this.#tell(confinement, hasFailed);
  }

  /** A step's output may go to a file of the user's. */
  masksOutput({ ticket: { contain, isStep, agent = "", verdict } }: Confinement): boolean {
    return contain === "unread" && !isStep && hostNamed(agent)?.streamsOutput === true && !readsSecret(verdict);
  }

  maskOutput(confinement: Confinement, output: string): string | undefined {
    const { agent = "", session } = confinement.ticket;
    const result = { output, canBeReplaced: true, agent, session, isLogged: this.#maskedOnce.has(confinement) };
    const { masked } = screenResult(this.#checkoutOf(confinement.ticket), this.#kernel.home, result);
    if (masked !== undefined) this.#maskedOnce.add(confinement);
    return masked as string | undefined;
  }

  /** A supervisor with nothing to tell, or one that was killed, has not said that its command ended. */
  async close(confinement: Confinement): Promise<void> {
    await confinement.tidy();
    // A session hears of what its background processes were refused with its next result.
    const { id, session } = confinement.ticket;
    if (session === undefined || !this.#recent.has(id)) this.#tell(confinement, false);
  }

  /** A command that was started under this ticket, while it is remembered. */
  confinementOf(ticket: string): Confinement | undefined {
    return this.#recent.get(ticket);
  }

  /**
   * Hears the output of a session's command. Returns what the model has still to be told: what only that output shows,
   * and what was refused to the session's commands in the background.
   */
  finished(actor: Actor, command: string, output: string): string | undefined {
    const ofSession = [...this.#recent.values()].filter(({ ticket }) => isBy(ticket, actor));
    const own = ofSession.findLast(({ ticket }) => ticket.command === command);
    own?.readOutput(output);
    const lines = ofSession.flatMap((each) => {
      const told = this.#tell(each, false);
      return told === undefined ? [] : each === own ? told : `for \`${each.ticket.name}\`, ${told}`;
    });
    return lines.join("\n") || undefined;
  }

  /** A host's command has run in the foreground. If it took no ticket, the host did not use the wrapper. */
  checkWrapped(actor: Actor, command: string): void {
    const ticket = this.#tickets.dropUnused(actor, command);
    if (!ticket || this.#recent.has(ticket.id) || ticket.openings.some(isOutside)) return;
    this.#log(ticket, { contained: false, reason: "it was not contained, as the host did not run it through Vanta" });
  }

  #confine(ticket: Ticket, env: Variables): Confinement {
    const confinement = new Confinement(ticket, this.#kernel.assessor.worldOf(this.#checkoutOf(ticket)), env);
    this.#recent.set(ticket.id, confinement);
    return confinement;
  }

  /** The variables with which a git that runs outside has its hooks contained. Git may run any number of them. */
  #containHooks(ticket: Ticket, env: Variables): Variables {
    const id = randomUUID();
    this.#hookTickets.set(id, ticket);
    return redirectHooks(this.#kernel.vantaHome, id, env, trustedPath(env, ticket.root));
  }

  #tell({ ticket, refusals }: Confinement, hasFailed: boolean): string | undefined {
    const told = refusals.tell(hasFailed);
    if (!told) return undefined;
    this.#questions.open(ticket, ticket.name).refuse(told.openings);
    const advice = told.openings.length > 0 ? " If that is needed, run the command again, and the user is asked." : "";
    try {
      this.#log(ticket, { decision: "deny", contained: true, reason: told.sentence });
      return `${told.sentence}.${advice}`;
    } catch (error) {
      // The command has run by now, so a log that cannot be written must not cost the caller its result.
      return `${told.sentence}.${advice} This could not be logged: ${messageOf(error)}`;
    }
  }

  #log(ticket: Ticket, fields: Pick<AuditEvent, "decision" | "contained" | "reason">): void {
    const { command: event, agent, session } = ticket;
    this.#checkoutOf(ticket).project.log({ kind: "sandbox", event, agent, session, ...fields });
  }

  #checkoutOf({ root }: Asker): Checkout {
    return this.#kernel.projects.checkout(root);
  }
}
