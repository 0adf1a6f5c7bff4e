// Which commands run in the sandbox, and what a person is asked about them. The gate calls this.
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { Scope } from "../../core/scope/scope.ts";
import { messageOf } from "../../platform/errors.ts";
import { realPath } from "../../platform/world.ts";
import type { Settings } from "../../settings/in-force.ts";
import type { Checkout, Project } from "../project.ts";
import { type Candidate, candidateOf } from "./candidate.ts";
import { Failures } from "./failures.ts";
import { mayRunHooks } from "./git-hooks.ts";
import { grantsOf, type Judgement, opensNothing } from "./grants.ts";
import { asWanted, distinctOpenings, isOutside, type Opening } from "./openings.ts";
import { type Actor, type Asker, type GrantKeepers, type Heard, Questions, type Wishes } from "./questions.ts";
import { sandboxRefusal } from "./required.ts";
import { type RunParts, Runs } from "./runs.ts";
import { stepsApart, stepsOf } from "./steps.ts";
import { Supervision } from "./supervision.ts";
import { suspendPaused } from "./suspension.ts";
import { type ProjectSwitches, type SwitchesFile, switchesFile, switchesFor } from "./switches.ts";
import { isBy, type Ticket, Tickets } from "./tickets.ts";
import { refreshWrapper, supervisorSocket } from "./wrapper.ts";

export interface ContainmentParts extends RunParts {
  permissions: { settings(checkout: Checkout): Pick<Settings, "sandbox"> };
  sessions: GrantKeepers;
  queue: { request(project: Project, id: number): { status: string } | undefined };
  pauses: { onChange(listener: () => void): void; holding(checkout: Checkout, session?: string): object | undefined };
}

interface GatedAction extends Checkout {
  call: ToolCall & { cwd: string };
  verdict: Judgement;
  session: { key: string | undefined };
}

interface Terms extends Actor {
  contain?: "always" | "unread";
  hostPrompts?: boolean;
  inHostSandbox?: () => boolean;
}

export interface Admission {
  contained: boolean;
  /** What the command is run with, even where a person's yes leaves it uncontained. */
  ticket?: string;
}

function commandOf({ tool, input }: ToolCall): string | undefined {
  const { command } = fieldsOf(input);
  return tool === "shell_cmd" && typeof command === "string" ? command : undefined;
}

function askerOf(action: GatedAction, { agent, session }: Actor): Asker {
  return { root: action.root, agent, session, sessionKey: action.session.key };
}

export class Containment {
  readonly switches: SwitchesFile;
  readonly runs: Runs;
  readonly failures: Failures;
  readonly #kernel: ContainmentParts;
  readonly #questions: Questions;
  readonly #tickets: Tickets;

  constructor(kernel: ContainmentParts) {
    this.#kernel = kernel;
    this.switches = switchesFile(kernel.vantaHome);
    this.#questions = new Questions(kernel.sessions);
    this.#tickets = new Tickets(kernel.vantaHome);
    this.runs = new Runs(kernel, this.#tickets, this.#questions);
    this.failures = new Failures(kernel);
  }

  /** Without it no contained command starts, which is no reason for the kernel not to. */
  async listen(): Promise<void> {
    const { vantaHome, pauses, projects } = this.#kernel;
    try {
      this.#tickets.load();
      refreshWrapper(vantaHome);
      if (process.platform !== "linux") return;
      const isPaused = (owner: Asker): boolean =>
        pauses.holding(projects.checkout(owner.root), owner.session) !== undefined;
      pauses.onChange(() => suspendPaused(realPath(vantaHome), isPaused));
      await new Supervision(supervisorSocket(vantaHome), this.runs, (failure) =>
        this.failures.screen(failure),
      ).listen();
    } catch (error) {
      console.error(`the sandbox cannot be served: ${messageOf(error)}`);
    }
  }

  /** Why the action may not run, where the managed file requires the sandbox. */
  refusal(action: GatedAction, terms: Terms): string | undefined {
    const { sandbox } = this.#kernel.permissions.settings(action);
    return sandbox && sandboxRefusal(sandbox, action.verdict, this.#candidate(action, terms), terms.inHostSandbox);
  }

  /** What only a person can open for this command, as the reason of an Ask. */
  question(action: GatedAction, terms: Terms): string | undefined {
    const candidate = this.#candidate(action, terms);
    if (!candidate) return undefined;
    const { command, name, wishes, needs, always } = candidate;
    const { approval } = wishes.asked ?? {};
    const status = approval && this.#kernel.queue.request(action.project, approval)?.status;
    // The gate would not take the approval of `npm test` for `npm test | tail`, which is the same wish.
    if (status === "approved" && wishes.asked?.command !== command) wishes.grantAsked();
    if ([...always, ...wishes.granted].some(isOutside)) return undefined;
    // An agent that works alone can go on running its tests, as they ran before, while the question waits.
    if (status === "pending" && needs.length === 0) return undefined;
    const isNew = ({ what }: Opening): boolean => !always.some((each) => each.what === what);
    const openings = wishes.asked?.openings ?? distinctOpenings([...needs, ...wishes.refused]).filter(isNew);
    if (openings.length === 0) return undefined;
    wishes.asked ??= { openings, command };
    const scope = new Scope(this.#kernel.assessor.worldOf(action));
    const wanted = openings.map((opening) => asWanted(opening, (path) => scope.show(path))).join(" and ");
    return `\`${name}\` wants ${wanted} (a yes holds for ${terms.session === undefined ? "an hour" : "this session"})`;
  }

  /** Whether the command will run in the sandbox with nothing opened beyond what every command gets. */
  holdsTightly(action: GatedAction, terms: Terms): boolean {
    const candidate = this.#candidate(action, terms);
    if (!candidate) return false;
    const { needs, always, wishes, onlyHooks } = candidate;
    const world = this.#kernel.assessor.worldOf(action);
    const apart = stepsApart(stepsOf(action.verdict), (step) => mayRunHooks(step, world));
    if ([needs, always, wishes.granted, wishes.refused, apart].some(({ length }) => length > 0)) return false;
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
    if (terms.contain) for (const { id } of this.#tickets.waiting(isStale)) this.#tickets.drop(id);
    if (!candidate) return mayRun && command !== undefined ? { contained: false } : undefined;

    const { name, wishes, always, onlyHooks } = candidate;
    const prompted = wishes.hear(outcome, isPrompted);
    if (!mayRun) return undefined;

    const openings = [...always, ...wishes.granted, ...(prompted ?? [])];
    const { call, verdict } = action;
    const { contain = "always" } = terms;
    const about = { ...askerOf(action, terms), contain, cwd: call.cwd, command: candidate.command, name };
    const ticket = this.#tickets.issue({ ...about, verdict, openings, prompted, onlyHooks });
    return { contained: !openings.some(isOutside), ticket };
  }

  /** What a request in the queue asks of the sandbox, if anything. */
  askedIn(root: string, approval: number): Pick<Wishes, "name" | "asked"> | undefined {
    return this.#questions.askedIn(root, approval);
  }

  finished(actor: Actor, command: string, output: string): string | undefined {
    return this.runs.finished(actor, command, output);
  }

  checkWrapped(actor: Actor, command: string): void {
    this.runs.checkWrapped(actor, command);
  }

  #candidate(action: GatedAction, terms: Terms): (Candidate & { wishes: Wishes }) | undefined {
    const { contain } = terms;
    const command = contain && commandOf(action.call);
    if (!contain || command === undefined) return undefined;
    const world = this.#kernel.assessor.worldOf(action);
    const switches = (): ProjectSwitches => {
      const own = switchesFor(this.switches, action.project.root);
      const { sandbox } = this.#kernel.permissions.settings(action);
      return sandbox ? { ...own, contain: true, outside: sandbox.outside } : own;
    };
    const candidate = candidateOf({ command, verdict: action.verdict, contain }, world, switches);
    return candidate && { ...candidate, wishes: this.#questions.open(askerOf(action, terms), candidate.name) };
  }
}
