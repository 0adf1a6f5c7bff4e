// Which commands run in the sandbox, what a person is asked about them, and what is logged. The gate calls this.
import { randomUUID } from "node:crypto";
import type { AuditEvent } from "../../audit/event.ts";
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { Scope } from "../../core/scope/scope.ts";
import { messageOf, VantaError } from "../../platform/errors.ts";
import { RecentMap } from "../../platform/recent.ts";
import { realPath, type World } from "../../platform/world.ts";
import type { Checkout, Project } from "../project.ts";
import { Confinement } from "./confinement.ts";
import { clearStep } from "./departures.ts";
import { mayRunHooks, redirectHooks, verdictOfHook } from "./git-hooks.ts";
import { grantsOf, type Judgement, opensNothing } from "./grants.ts";
import type { Variables } from "./network.ts";
import { asWanted, distinctOpenings, type Opening } from "./openings.ts";
import { trustedPath } from "./programs.ts";
import { type Asker, type Heard, Questions, type Wishes } from "./questions.ts";
import { nameOf, needsOutside, runsUnreadHere, type Step, stepsApart, stepsOf } from "./steps.ts";
import { type Departure, type Supervised, Supervision, type Uncontained } from "./supervision.ts";
import { suspendPaused } from "./suspension.ts";
import { type SwitchesFile, switchesFile, switchesFor } from "./switches.ts";
import { type Ticket, Tickets } from "./tickets.ts";
import { refreshWrapper, supervisorSocket } from "./wrapper.ts";

export interface ContainmentParts {
  vantaHome: string;
  projects: { checkout(root: string): Checkout };
  queue: { request(project: Project, id: number): { status: string } | undefined };
  pauses: { onChange(listener: () => void): void; holding(checkout: Checkout, session?: string): object | undefined };
  assessor: {
    worldOf(checkout: Checkout): World;
    assessIn(
      memory: undefined,
      checkout: Checkout,
      call: ToolCall,
      textLength: number,
    ): { verdict: Judgement } | Promise<{ verdict: Judgement }>;
  };
}

interface Actor {
  agent?: string;
  session?: string;
}

interface GatedAction extends Checkout {
  call: ToolCall & { cwd: string };
  verdict: Judgement;
}

interface Terms extends Actor {
  contain?: "always" | "unread";
  hostPrompts?: boolean;
}

export interface Admission {
  contained: boolean;
  /** What the command is run with, even where a person's yes leaves it uncontained. */
  ticket?: string;
}

/** A shell command that is to be contained, unless a person lets it out. */
interface Candidate {
  command: string;
  name: string;
  wishes: Wishes;
  /** What it is known beforehand not to work without. */
  needs: Opening[];
  always: Opening[];
  onlyHooks: boolean;
}

const MAX_REMEMBERED = 64;
const SHELL_TOOL = "shell_cmd";
const isOutside = ({ kind }: Opening): boolean => kind === "outside";
const isBy = (ticket: Ticket, { agent, session }: Actor): boolean =>
  ticket.agent === agent && ticket.session === session;

function commandOf({ tool, input }: ToolCall): string | undefined {
  const { command } = fieldsOf(input);
  return tool === SHELL_TOOL && typeof command === "string" ? command : undefined;
}

export class Containment implements Supervised {
  readonly switches: SwitchesFile;
  readonly #kernel: ContainmentParts;
  readonly #questions = new Questions();
  readonly #tickets: Tickets;
  /** The latest commands, by ticket, for their output and for what they left in the background. */
  readonly #recent = new RecentMap<string, Confinement>(MAX_REMEMBERED);
  readonly #hookTickets = new RecentMap<string, Ticket>(MAX_REMEMBERED);

  constructor(kernel: ContainmentParts) {
    this.#kernel = kernel;
    this.switches = switchesFile(kernel.vantaHome);
    this.#tickets = new Tickets(kernel.vantaHome);
  }

  /** Without it no contained command starts, which is no reason for the kernel not to. */
  async listen(): Promise<void> {
    const { vantaHome, pauses } = this.#kernel;
    try {
      this.#tickets.load();
      refreshWrapper(vantaHome);
      if (process.platform !== "linux") return;
      const isPaused = (owner: Asker): boolean => pauses.holding(this.#checkoutOf(owner), owner.session) !== undefined;
      pauses.onChange(() => suspendPaused(realPath(vantaHome), isPaused));
      await new Supervision(supervisorSocket(vantaHome), this).listen();
    } catch (error) {
      console.error(`the sandbox cannot be served: ${messageOf(error)}`);
    }
  }

  /** What only a person can open for this command, as the reason of an Ask. */
  question(action: GatedAction, terms: Terms): string | undefined {
    const candidate = this.#candidate(action, terms);
    if (!candidate) return undefined;
    const { name, wishes, needs, always } = candidate;
    if ([...always, ...wishes.granted].some(isOutside)) return undefined;
    const { approval } = wishes.asked ?? {};
    const isUnanswered = approval && this.#kernel.queue.request(action.project, approval)?.status === "pending";
    // An agent that works alone can go on running its tests, as they ran before, while the question waits.
    if (isUnanswered && needs.length === 0) return undefined;
    const isNew = ({ what }: Opening): boolean => !always.some((each) => each.what === what);
    const openings = wishes.asked?.openings ?? distinctOpenings([...needs, ...wishes.refused]).filter(isNew);
    if (openings.length === 0) return undefined;
    wishes.asked ??= { openings };
    const scope = new Scope(this.#kernel.assessor.worldOf(action));
    const wanted = openings.map((opening) => asWanted(opening, (path) => scope.show(path))).join(" and ");
    return `\`${name}\` wants ${wanted} (a yes holds for ${terms.session === undefined ? "an hour" : "this session"})`;
  }

  /** Whether the command will run in the sandbox with nothing opened beyond what every command gets. */
  holdsTightly(action: GatedAction, terms: Terms): boolean {
    const candidate = this.#candidate(action, terms);
    if (!candidate) return false;
    const { needs, always, wishes, onlyHooks } = candidate;
    const apart = stepsApart(stepsOf(action.verdict), this.#runsHooksIn(action));
    if ([needs, always, wishes.granted, wishes.refused, apart].some(({ length }) => length > 0)) return false;
    const world = this.#kernel.assessor.worldOf(action);
    return !onlyHooks && opensNothing(grantsOf(action.verdict, world), world);
  }

  /** Hears each outcome of the gate, and answers for a shell command that may now run. */
  admit(action: GatedAction, terms: Terms, outcome: Heard): Admission | undefined {
    const isPrompted = outcome.decision === "ask" && terms.hostPrompts === true;
    const mayRun = outcome.decision === "allow" || isPrompted;
    const candidate = this.#candidate(action, terms);
    const command = commandOf(action.call);
    const isStale = (ticket: Ticket): boolean =>
      (!!ticket.prompted || !candidate) && ticket.command === command && isBy(ticket, terms);
    // A prompt that was answered with no, or a rule of the host, has left its ticket behind.
    if (terms.contain) for (const { id } of this.#tickets.waiting(isStale)) this.#tickets.take(id);
    if (!candidate) return mayRun && command !== undefined ? { contained: false } : undefined;

    const { name, wishes, always, onlyHooks } = candidate;
    const prompted = wishes.hear(outcome, isPrompted);
    if (!mayRun) return undefined;

    const openings = [...always, ...wishes.granted, ...(prompted ?? [])];
    const { root, call, verdict } = action;
    const { agent, session, contain = "always" } = terms;
    const about = { root, agent, session, contain, cwd: call.cwd, command: candidate.command, name };
    const ticket = this.#issue({ ...about, verdict, openings, prompted, onlyHooks });
    return { contained: !openings.some(isOutside), ticket };
  }

  /** What a request in the queue asks of the sandbox, if anything. */
  askedIn(root: string, approval: number): Pick<Wishes, "name" | "asked"> | undefined {
    return this.#questions.askedIn(root, approval);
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

  #confine(ticket: Ticket, env: Variables): Confinement {
    const confinement = new Confinement(ticket, this.#kernel.assessor.worldOf(this.#checkoutOf(ticket)), env);
    this.#recent.set(ticket.id, confinement);
    return confinement;
  }

  async step(from: Confinement, words: string[], cwd: string, env: Variables): Promise<Departure | undefined> {
    const checkout = this.#checkoutOf(from.ticket);
    await from.takeOverGitSettings();
    const cleared = await clearStep(from, { words, cwd, env }, async (command) => {
      const call = { tool: SHELL_TOOL, input: { command }, cwd };
      return (await this.#kernel.assessor.assessIn(undefined, checkout, call, command.length)).verdict;
    });
    if (!cleared) return undefined;
    const { command, verdict, runsUnread } = cleared;
    const runsHooks = stepsOf(verdict).some(this.#runsHooksIn(checkout));
    if (!runsUnread && (runsHooks || from.ticket.contain === "unread")) {
      // Unread code beside it can still plant a hook, so any git that runs outside has them contained.
      const isChanging = verdict.effects.some(({ kind }) => kind === "git");
      const hooks = isChanging ? this.#containHooks(from.ticket, from.env) : {};
      return { ...cleared, variables: { ...cleared.variables, ...hooks } };
    }
    const ticket = this.#issue({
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

  /** A host's command has run in the foreground. If its ticket is still there, the host did not use the wrapper. */
  checkWrapped(actor: Actor, command: string): void {
    const [ticket] = this.#tickets.waiting((each) => each.command === command && isBy(each, actor));
    if (!ticket) return;
    this.#tickets.take(ticket.id);
    if (this.#recent.has(ticket.id) || ticket.openings.some(isOutside)) return;
    this.#log(ticket, { contained: false, reason: "it was not contained, as the host did not run it through Vanta" });
  }

  #candidate(action: GatedAction, terms: Terms): Candidate | undefined {
    const command = terms.contain && commandOf(action.call);
    if (command === undefined) return undefined;
    const all = stepsOf(action.verdict);
    const steps = terms.contain === "always" ? all : all.filter(runsUnreadHere);
    const runsHooks = this.#runsHooksIn(action);
    const onlyHooks = terms.contain === "unread" && steps.length === 0;
    if (onlyHooks && !all.some(runsHooks)) return undefined;
    const switches = switchesFor(this.switches, action.project.root);
    if (terms.contain === "unread" && !switches.contain) return undefined;

    const isLetOut = ({ words }: Step): boolean =>
      switches.outside.some((start) => `${words.join(" ")} `.startsWith(`${start} `));
    const outside = steps.map(needsOutside);
    const held = onlyHooks
      ? all.filter(runsHooks)
      : steps.filter((step, at) => runsUnreadHere(step) || outside[at] || runsHooks(step));
    const letOut: Opening[] = held.length > 0 && held.every(isLetOut) ? [{ kind: "outside", what: "" }] : [];
    const needed = outside.filter((each) => each !== undefined);
    // One yes serves for all of a session's `docker` commands, but not for other unread code beside them.
    const isAllOutside = needed.length > 0 && needed.length === held.length;
    const name = isAllOutside
      ? [...new Set(needed.map(({ program }) => program))].join("; ")
      : nameOf(all, runsHooks) || command;
    return {
      command,
      name,
      wishes: this.#questions.open({ root: action.root, agent: terms.agent, session: terms.session }, name),
      needs: needed.map(({ why }) => ({ kind: "outside", what: why })),
      always: [...switches.allow, ...letOut],
      onlyHooks,
    };
  }

  #runsHooksIn(checkout: Checkout): (step: Step) => boolean {
    return (step) => process.platform === "linux" && mayRunHooks(step, this.#kernel.assessor.worldOf(checkout));
  }

  /** The variables with which a git that runs outside has its hooks contained. Git may run any number of them. */
  #containHooks(ticket: Ticket, env: Variables): Variables {
    const id = randomUUID();
    this.#hookTickets.set(id, ticket);
    return redirectHooks(this.#kernel.vantaHome, id, env, trustedPath(env, ticket.root));
  }

  #issue({ verdict: { effects, findings }, ...rest }: Omit<Ticket, "id">): string {
    const id = randomUUID();
    this.#tickets.add({ ...rest, id, verdict: { effects, findings } });
    return id;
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
