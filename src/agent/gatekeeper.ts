import type { Client } from "../client/client.ts";
import { answerCommand } from "../commands/request-words.ts";
import type { ToolCall } from "../core/action.ts";
import type { Suggestion } from "../core/permissions/shapes.ts";
import { describeCall } from "../core/phrase.ts";
import type { ApprovalRequest, GateAnswer, GateOptions } from "../kernel/protocol.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import type { Answer, Question, Surface } from "./surface.ts";
import type { Plan } from "./tools/tool.ts";

/** The gate did not allow an action, or could not be asked. */
export class Refusal extends Error {}

/** The refusal says nothing of the action: the user has paused the agent. */
export class PauseRefusal extends Refusal {}

export interface Clients {
  /** Gates. It cannot approve. */
  agent: Client;
  /** Carries the person's answers, and is never handed to a tool. */
  operator: Client;
}

const STRICTNESS = { allow: 0, ask: 1, deny: 2 };

function diffFor(asked: GateAnswer, preview: Plan["preview"]): string | undefined {
  try {
    return preview?.(asked);
  } catch (error) {
    return `This would fail: ${messageOf(error)}`;
  }
}

/** Takes actions through the gate, and brings each Ask to whoever can answer it. */
export class Gatekeeper {
  readonly #clients: Clients;
  readonly #surface: Surface;
  readonly #options: GateOptions;
  readonly #notify: (notice: string) => void;

  /** With `waits`, an Ask that nobody here can answer stays in the queue until someone does. */
  constructor(
    clients: Clients,
    surface: Surface,
    options: GateOptions,
    waits: boolean,
    notify: (notice: string) => void,
  ) {
    this.#clients = clients;
    this.#surface = surface;
    this.#notify = notify;
    this.#options = { ...options, queue: waits || surface.ask !== undefined };
  }

  /** Returns only an Allow. Whatever else happens, short of an interruption, is a `Refusal`. */
  async pass(call: ToolCall, signal: AbortSignal, plan: Pick<Plan, "phrase" | "preview"> = {}): Promise<GateAnswer> {
    try {
      if (plan.phrase !== undefined) await this.#passPhrase(plan.phrase, call, signal);
      for (;;) {
        const answer = await this.#clients.agent.gate(call, this.#options, signal);
        if (answer.notice) this.#notify(answer.notice);
        if (answer.decision === "allow") return answer;
        if (answer.layer === "pause") throw new PauseRefusal(`Refused: ${answer.reason}`);
        if (answer.decision === "deny") {
          throw new Refusal(`${answer.risk === "block" ? "Blocked" : "Refused"}: ${answer.reason}`);
        }
        if (!answer.approval)
          throw new Refusal(`Refused, as it needs approval and nobody is there to ask: ${answer.reason}`);
        // The next round judges the action afresh, and uses the approval up.
        await this.#approval(answer.approval.id, call, answer, plan.preview, signal);
      }
    } catch (error) {
      signal.throwIfAborted();
      throw error instanceof Refusal
        ? error
        : new Refusal(`Refused, as the kernel cannot be asked: ${messageOf(error)}`);
    }
  }

  /** A plugin's description of its call can only make things stricter, and is gated only when it does. */
  async #passPhrase(text: string, call: ToolCall, signal: AbortSignal): Promise<void> {
    const strictness = async (action: ToolCall): Promise<number> =>
      STRICTNESS[(await this.#clients.agent.explain(action, { mode: this.#options.mode })).decision];
    const phrase = { tool: "plain_words", input: { text } };
    if ((await strictness(phrase)) > (await strictness(call))) await this.pass(phrase, signal);
  }

  /** Returns once the request is approved, here or elsewhere, or a new rule has the answer. */
  async #approval(
    id: number,
    call: ToolCall,
    asked: GateAnswer,
    preview: Plan["preview"],
    signal: AbortSignal,
  ): Promise<void> {
    const { agent, operator } = this.#clients;
    const over = new AbortController();
    const withdrawn = AbortSignal.any([signal, over.signal]);
    const settled = agent.waitFor(id, undefined, withdrawn);
    const reasons = [...new Set([asked.reason, ...asked.findings.map(({ reason }) => reason)])];
    const question = {
      id,
      action: describeCall(call),
      reasons,
      diff: diffFor(asked, preview),
      opensSandbox: asked.layer === "sandbox",
      grants: asked.grants?.map(({ what }) => what),
    };
    let request: Partial<ApprovalRequest>;
    try {
      request = await Promise.race([settled, this.#prompt(question, withdrawn).then(() => settled)]);
    } catch (error) {
      // Left pending, it could be approved later, for a caller who has gone.
      await operator.post(`/api/approvals/withdraw/${id}`).catch(() => {});
      throw error;
    } finally {
      over.abort();
    }
    if (request.status === "approved" || request.answer?.byPolicy) return;
    if (request.status !== "denied") throw new Refusal(`Refused, as nobody answered in time: ${asked.reason}`);
    throw new Refusal(`The user said no${request.answer?.note ? `: ${request.answer.note}` : "."}`);
  }

  async #prompt(question: Omit<Question, "rules">, withdrawn: AbortSignal): Promise<void> {
    const { id, reasons, diff } = question;
    const { operator } = this.#clients;
    if (!this.#surface.ask) {
      const command = answerCommand("approve", { id, project: operator.root });
      this.#surface.note(`Waiting for approval: ${reasons[0]}. Answer in the cockpit, or: ${command}`);
      return;
    }
    const offered = await this.#unlessAnswered(id, () =>
      Promise.all([operator.get<Suggestion>(`/api/approvals/${id}/rules`), operator.waitFor(id, 0)]),
    );
    if (!offered) return;
    const [rules, { detail }] = offered;
    const answer = await this.#surface.ask({ ...question, rules, detail: diff ? undefined : detail }, withdrawn);
    await this.#unlessAnswered(id, () => this.#send(question, answer));
  }

  #send({ id, opensSandbox }: Omit<Question, "rules">, { choice, note }: Answer): Promise<unknown> {
    const { operator } = this.#clients;
    if (choice === "always" && opensSandbox) return operator.post(`/api/sandbox/always/${id}`);
    if (choice === "once") return operator.post("/api/approvals", { id, decision: "approve", once: true });
    return choice === "yes" || choice === "no"
      ? operator.answer(id, choice === "yes" ? "approve" : "deny", note)
      : operator.post(`/api/approvals/${id}/rules`, { answer: choice, note });
  }

  /** The kernel refuses a step for a request that was answered elsewhere meanwhile, and then that answer counts. */
  async #unlessAnswered<T>(id: number, step: () => Promise<T>): Promise<T | undefined> {
    try {
      return await step();
    } catch (error) {
      const wasAnswered =
        error instanceof VantaError && (await this.#clients.operator.waitFor(id, 0)).status !== "pending";
      if (!wasAnswered) throw error;
      return undefined;
    }
  }
}
