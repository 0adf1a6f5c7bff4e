// Serves the hook of every host agent: tool calls go to the gate, and the other events to undo and `hooks.json`.
import { existsSync, readFileSync } from "node:fs";
import { fieldsOf } from "../../core/phrase.ts";
import type { HookInput, HookOutcome } from "../../hooks/shapes.ts";
import type { Host, Moment } from "../../hosts/host.ts";
import { BORROWERS, senderOf } from "../../hosts/index.ts";
import type { Fields } from "../../hosts/tools.ts";
import { messageOf } from "../../platform/errors.ts";
import type { Kernel } from "../kernel.ts";
import { noteHeard } from "./files.ts";
import { type Answer, answerPrompt, callsOf, gateTool, keyOf, logOutcomes, shown, type Visit } from "./gate.ts";
import { Sessions } from "./session.ts";
import type { HookReply } from "./wire.ts";

const PASS: Answer = { kind: "pass" };
const TWIN_MS = 10_000;

export class Hosts {
  readonly #kernel: Kernel;
  readonly #sessions: Sessions;
  /** Recent calls of hosts that run Claude Code's hook as well as their own, and the hook that each came through. */
  readonly #twins = new Map<string, { through: Host; answer: Promise<Answer> }>();

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#sessions = new Sessions(kernel.vantaHome);
  }

  /** Never throws. A failure refuses a tool call, and lets any other event pass. */
  async serve(through: Host, event: string, body: string, gone: () => AbortSignal): Promise<HookReply> {
    const kernel = this.#kernel;
    let moment = momentOf(through, event) ?? "tool";
    let voice = through;
    try {
      const payload: Fields = fieldsOf(JSON.parse(body.trim()));
      const host = senderOf(through, payload);
      moment = momentOf(host, payload.hook_event_name) ?? momentOf(through, payload.hook_event_name) ?? moment;
      // Copilot expects Claude Code's answers from Claude Code's hook, and only a refusal is known to hold there.
      if (host.name === "cursor") voice = host;
      noteHeard(kernel.vantaHome, host);
      const report = host.read(payload);
      const session = this.#sessions.of(host, report);
      session.checkout ??= kernel.projects.checkout(session.root);
      const canPrompt = host === through && host.answers.ask !== undefined;
      const visit = { kernel, host, report, session, checkout: session.checkout, gone, canPrompt };
      return replyOf(voice, moment, await this.#once(visit, moment, through));
    } catch (error) {
      const text = `Vanta refused this call, as it could not judge it: ${shown(messageOf(error))}`;
      return replyOf(voice, moment, moment === "tool" ? { kind: "deny", text } : PASS);
    }
  }

  /** The second arrival of one call shares the first one's answer, so that nobody is asked twice. */
  async #once(visit: Visit, moment: Moment, through: Host): Promise<Answer> {
    const { host, report } = visit;
    if (!BORROWERS.includes(host)) return MOMENTS[moment](visit);
    const what = report.tool === undefined ? report.prompt : keyOf({}, callsOf(visit));
    const key = JSON.stringify([report.session, moment, report.cwd, report.callId, what]);
    const twin = this.#twins.get(key);
    this.#twins.delete(key);
    if (twin && twin.through !== through) return (await twin.answer).kind === "deny" ? twin.answer : PASS;

    const first = { through, answer: Promise.resolve(MOMENTS[moment](visit)) };
    this.#twins.set(key, first);
    const forget = (): unknown => this.#twins.get(key) === first && this.#twins.delete(key);
    return first.answer.finally(() => setTimeout(forget, TWIN_MS).unref());
  }
}

const momentOf = ({ events }: Host, event: unknown): Moment | undefined =>
  Object.hasOwn(events, String(event)) ? events[String(event)] : undefined;

function replyOf({ answers }: Host, moment: Moment, { kind, text = "", notice }: Answer): HookReply {
  if (kind === "deny") return { stdout: answers.deny(text), refusal: text };
  const say = kind === "reject" ? (answers.reject ?? answers.remark) : kind === "pass" ? undefined : answers[kind];
  const said = say?.(text) ?? answers.silence?.(moment);
  return { stdout: notice && answers.notice ? { ...said, ...answers.notice(`Vanta: ${shown(notice)}`) } : said };
}

type HookFields<Input = HookInput> = Input extends unknown ? Omit<Input, "sessionId" | "agent" | "cwd"> : never;

function fire({ kernel, checkout, host, report }: Visit, input: HookFields): Promise<HookOutcome> {
  const about = { sessionId: report.session, agent: host.name, cwd: report.cwd };
  return kernel.permissions.hooks.fire(checkout, { ...input, ...about });
}

const noticeOf = ({ notices }: HookOutcome): string => notices.join("\n");
const whoIn = ({ host, report }: Visit): { agent: string; session?: string } => ({
  agent: host.name,
  session: report.session,
});

/** A host reports no refusal at its own prompt. What has not run when the turn is over was refused. */
function settleUnrun(visit: Visit, sessionIsOver = false): void {
  const { host, report, session } = visit;
  const unrun = session.settle((ask) => sessionIsOver || ask.subagent === report.subagent);
  logOutcomes(visit, unrun, "denied", `${host.title}'s prompt`, "it was not run");
}

async function afterTool(visit: Visit): Promise<Answer> {
  const { kernel, host, report, session, checkout } = visit;
  const calls = callsOf(visit);
  const asked = session.settle((ask) => ask.key === keyOf(report, calls));
  logOutcomes(visit, asked, "approved", `${host.title}'s prompt`, "it was run");
  for (const call of calls) await kernel.undo.finish(checkout, call, whoIn(visit));
  const [call] = calls;
  if (!call || !kernel.permissions.hooks.has(checkout, "PostToolUse")) return PASS;

  const result = { ok: !report.failed, output: outputText(report.output) };
  const outcome = await fire(visit, { event: "PostToolUse", tool: call.tool, args: call.input, result });
  const { blocked, additionalContext } = outcome;
  const kind = blocked ? "reject" : additionalContext ? "remark" : "pass";
  return { kind, text: blocked ?? additionalContext, notice: noticeOf(outcome) };
}

function outputText(output: unknown): string {
  if (typeof output === "string" || output === undefined) return output ?? "";
  const { stdout, stderr } = fieldsOf(output);
  return typeof stdout === "string" ? [stdout, stderr].filter(Boolean).join("\n") : JSON.stringify(output);
}

/** Claude Code obeys `disableAllHooks` at once, whoever wrote it: also a program whose writes the gate cannot see. */
function guardSettings({ report: { settingsFile: file }, ...visit }: Visit): Answer {
  if (!file || !existsSync(file) || !JSON.parse(readFileSync(file, "utf8").trim()).disableAllHooks) return PASS;
  const event = `kept ${file} from switching the hooks of a running session off`;
  visit.checkout.project.log({ kind: "policy", event, agent: visit.host.name, decision: "deny", rule: "tampering" });
  return { kind: "reject", text: `Vanta ${shown(event)}.` };
}

const MOMENTS: Record<Moment, (visit: Visit) => Answer | Promise<Answer>> = {
  tool: gateTool,
  permission: answerPrompt,
  result: afterTool,
  settings: guardSettings,
  async start(visit) {
    const outcome = await fire(visit, { event: "SessionStart", source: visit.report.source ?? "startup" });
    return { kind: "pass", notice: noticeOf(outcome) };
  },
  async prompt(visit) {
    const { kernel, checkout, report } = visit;
    const prompt = report.prompt ?? "";
    if (report.subagent) return PASS;
    settleUnrun(visit);
    await kernel.undo.startTurn(checkout, { ...whoIn(visit), prompt });
    return { kind: "pass", notice: noticeOf(await fire(visit, { event: "UserPromptSubmit", prompt })) };
  },
  async stop(visit) {
    const { kernel, checkout, report } = visit;
    settleUnrun(visit);
    if (report.subagent) return PASS;
    kernel.undo.endTurn(checkout, whoIn(visit));
    const outcome = await fire(visit, { event: "Stop", finalResponse: report.response });
    // A hook that always has more to say would never let the agent stop.
    const text = report.continued ? undefined : outcome.additionalContext;
    return { kind: text ? "resume" : "pass", text, notice: noticeOf(outcome) };
  },
  end(visit) {
    settleUnrun(visit, true);
    return PASS;
  },
};
