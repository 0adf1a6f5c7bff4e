// Serves the hook of every host agent: tool calls go to the gate, and the other events to undo and `hooks.json`.
import { existsSync, readFileSync } from "node:fs";
import type { ToolCall } from "../../core/action.ts";
import { fieldsOf } from "../../core/phrase.ts";
import type { HookInput, HookOutcome } from "../../hooks/shapes.ts";
import { takeStreamedOutput } from "../../hosts/codex-turn.ts";
import type { Host, HostEvent } from "../../hosts/host.ts";
import { RUN_CLAUDE_HOOKS, senderOf } from "../../hosts/index.ts";
import { noteHeard } from "../../hosts/setup/records.ts";
import type { JsonObject } from "../../hosts/tools.ts";
import { starterOf } from "../../platform/ancestors.ts";
import { messageOf } from "../../platform/errors.ts";
import { parseUntrustedJson } from "../../platform/json.ts";
import { noteStart } from "../host-choices/added-folders.ts";
import { forgetAttendance } from "../host-choices/attendance.ts";
import { heedSavedRules } from "../host-choices/saved-rules.ts";
import { screenResult } from "../secrets-in-results.ts";
import { settleRun, settleUnrun } from "./asks.ts";
import { actorOf, type HookAnswer, type HookCall, type HostParts, keyOf, PASS, shown, toolCallsOf } from "./call.ts";
import { PLANNING, sandboxRemark, unwrapped } from "./containing.ts";
import { gateTool } from "./gate.ts";
import { answerPrompt, notePrompt } from "./prompts.ts";
import type { HookOrigin, HookReply } from "./wire.ts";

const DUPLICATE_MS = 10_000;

export class Hosts {
  readonly #kernel: HostParts;
  /** Recent calls of hosts that run Claude Code's hook as well as their own, and the hook that each came through. */
  readonly #recent = new Map<string, { through: Host; answer: Promise<HookAnswer> }>();

  constructor(kernel: HostParts) {
    this.#kernel = kernel;
  }

  /** Never throws. A failure refuses a tool call, and lets any other event pass. */
  async serve(through: Host, origin: HookOrigin, body: string, gone: () => AbortSignal): Promise<HookReply> {
    const kernel = this.#kernel;
    let event = eventOf(through, origin.event) ?? "tool";
    let dialect = through;
    try {
      const payload: JsonObject = fieldsOf(parseUntrustedJson(body.trim()));
      const host = senderOf(through, payload);
      event = eventOf(host, payload.hook_event_name) ?? eventOf(through, payload.hook_event_name) ?? event;
      // Copilot expects Claude Code's answers from Claude Code's hook, and only a refusal is known to hold there.
      if (host.name === "cursor") dialect = host;
      noteHeard(kernel.vantaHome, host);
      const report = host.read(payload);
      const session = kernel.sessions.of(host, report);
      const checkout = kernel.projects.checkout(session.root);
      const call = { kernel, host, origin, report, session, checkout, gone, isOwnHook: host === through };
      return replyOf(dialect, event, origin.event, await this.#once(call, event, through));
    } catch (error) {
      const text = `Vanta refused this call, as it could not judge it: ${shown(messageOf(error))}`;
      return replyOf(dialect, event, origin.event, event === "tool" ? { kind: "deny", text } : PASS);
    }
  }

  /** A call that comes a second time shares the first one's answer, so that nobody is asked twice. */
  async #once(call: HookCall, event: HostEvent, through: Host): Promise<HookAnswer> {
    const { host, report } = call;
    if (!RUN_CLAUDE_HOOKS.includes(host)) return HANDLERS[event](call);
    const what = report.tool === undefined ? report.prompt : keyOf({}, toolCallsOf(call));
    const key = JSON.stringify([report.session, event, report.cwd, report.callId, what]);
    const earlier = this.#recent.get(key);
    this.#recent.delete(key);
    if (earlier && earlier.through !== through) return (await earlier.answer).kind === "deny" ? earlier.answer : PASS;

    const first = { through, answer: Promise.resolve(HANDLERS[event](call)) };
    this.#recent.set(key, first);
    const forget = (): unknown => this.#recent.get(key) === first && this.#recent.delete(key);
    return first.answer.finally(() => setTimeout(forget, DUPLICATE_MS).unref());
  }
}

const eventOf = ({ events }: Host, name: unknown): HostEvent | undefined =>
  Object.hasOwn(events, String(name)) ? events[String(name)] : undefined;

function replyOf({ answers }: Host, event: HostEvent, name: string, answer: HookAnswer): HookReply {
  const { kind, text = "", notice, rewrite, masked } = answer;
  if (kind === "deny") return { stdout: answers.deny(text), refusal: text };
  const say = kind === "reject" ? (answers.reject ?? answers.remark) : kind === "pass" ? undefined : answers[kind];
  const replaced = masked === undefined ? undefined : answers.replace?.(masked, text || undefined);
  const said = replaced ?? say?.(text, name) ?? answers.silence?.(event);
  const shownNotice = notice ? answers.notice?.(`Vanta: ${shown(notice)}`) : undefined;
  return { stdout: rewrite || shownNotice ? { ...said, ...rewrite, ...shownNotice } : said };
}

type HookFields<Input = HookInput> = Input extends unknown ? Omit<Input, "sessionId" | "agent" | "cwd"> : never;

function fire({ kernel, checkout, host, report, session }: HookCall, input: HookFields): Promise<HookOutcome> {
  const about = { sessionId: report.session, agent: host.name, cwd: report.cwd };
  return kernel.permissions.hooks.fire(checkout, { ...input, ...about }, session);
}

const noticeOf = ({ notices }: HookOutcome): string => notices.join("\n");

async function afterTool(call: HookCall): Promise<HookAnswer> {
  const { kernel, report, checkout } = call;
  const actions = toolCallsOf(call).map(unwrapped);
  settleRun(call, actions);
  const { callId, durationMs, background } = report;
  for (const action of actions) {
    call.session.ran(action, callId, report.failed);
    call.session.adopt(
      await kernel.undo.finish(checkout, action, { ...actorOf(call), callId, durationMs, background }),
    );
  }
  const [action] = actions;
  const remarks = actions.flatMap((each) => sandboxRemark(call, each, () => outputText(report.output)) ?? []);
  const { masked, warning } = screened(call, actions);
  if (!action || !kernel.permissions.hooks.has(checkout, "PostToolUse")) {
    return { kind: remarks.length > 0 ? "remark" : "pass", text: remarks.join("\n"), masked, notice: warning };
  }

  const result = { ok: !report.failed, output: outputText(report.output) };
  const outcome = await fire(call, { event: "PostToolUse", tool: action.tool, args: action.input, result });
  const { blocked } = outcome;
  const additionalContext = [...remarks, outcome.additionalContext].filter(Boolean).join("\n");
  const kind = blocked ? "reject" : additionalContext ? "remark" : "pass";
  return { kind, text: blocked ?? additionalContext, masked, notice: warning ?? noticeOf(outcome) };
}

/** A read that was approved as the read of a secret is shown as it is. */
function screened(call: HookCall, actions: ToolCall[]): ReturnType<typeof screenResult> {
  const { kernel, host, report, session, checkout } = call;
  if (session.hasPassed([`reads a secret ${keyOf(report, actions)}`])) return {};
  const canBeReplaced = host.answers.replace !== undefined && !report.isFinal;
  return screenResult(checkout, kernel.home, { output: report.output, canBeReplaced, ...actorOf(call) });
}

/** Only the sandbox can mask a running command's output. What came another way is found in the host's transcript. */
function warningOfStreamed(call: HookCall): string | undefined {
  const output = call.host.streamsOutput ? takeStreamedOutput(call.report) : [];
  if (output.length === 0) return undefined;
  return screenResult(call.checkout, call.kernel.home, { output, canBeReplaced: false, ...actorOf(call) }).warning;
}

function outputText(output: unknown): string {
  if (typeof output === "string" || output === undefined) return output ?? "";
  const { stdout, stderr } = fieldsOf(output);
  return typeof stdout === "string" ? [stdout, stderr].filter(Boolean).join("\n") : JSON.stringify(output);
}

/** Claude Code obeys `disableAllHooks` at once, whoever wrote it: also a program whose writes the gate cannot see. */
function guardSettings({ report: { settingsFile: file }, ...call }: HookCall): HookAnswer {
  if (!file || !existsSync(file) || !JSON.parse(readFileSync(file, "utf8").trim()).disableAllHooks) return PASS;
  const event = `kept ${file} from switching the hooks of a running session off`;
  call.checkout.project.log({ kind: "policy", event, agent: call.host.name, decision: "deny" });
  return { kind: "reject", text: `Vanta ${shown(event)}.` };
}

const HANDLERS: Record<HostEvent, (call: HookCall) => HookAnswer | Promise<HookAnswer>> = {
  tool: gateTool,
  permission: answerPrompt,
  prompting: (call) => (call.report.showsPrompt ? notePrompt(call) : PASS),
  async result(call) {
    if (call.report.tool === undefined) return { kind: "pass", masked: screened(call, []).masked };
    const heeded = await heedSavedRules(call);
    const answer = await afterTool(call);
    return heeded ? { ...answer, notice: [answer.notice, heeded].filter(Boolean).join("\n") } : answer;
  },
  settings: guardSettings,
  async start(call) {
    noteStart(call);
    forgetAttendance(call.session);
    const outcome = await fire(call, { event: "SessionStart", source: call.report.source ?? "startup" });
    return { kind: "pass", notice: noticeOf(outcome) };
  },
  async prompt(call) {
    const { kernel, checkout, report } = call;
    const prompt = report.prompt ?? "";
    if (report.subagent) return PASS;
    settleUnrun(call);
    call.session.note([PLANNING], report.mode === "plan");
    const { pid } = call.origin;
    kernel.sessionIndex.startTurn(checkout, { ...actorOf(call), prompt }, pid ? starterOf(pid) : undefined);
    if (!report.isHostsPrompt) await kernel.undo.startTurn(checkout, { ...actorOf(call), prompt });
    return { kind: "pass", notice: noticeOf(await fire(call, { event: "UserPromptSubmit", prompt })) };
  },
  async stop(call) {
    const { kernel, checkout, report } = call;
    settleUnrun(call);
    if (report.subagent) return PASS;
    kernel.sessionIndex.endTurn(checkout, actorOf(call));
    kernel.undo.endTurn(checkout, actorOf(call));
    const outcome = await fire(call, { event: "Stop", finalResponse: report.response });
    // A hook that always has more to say would never let the agent stop.
    const text = report.continued ? undefined : outcome.additionalContext;
    const notice = [warningOfStreamed(call), noticeOf(outcome)].filter(Boolean).join("\n");
    return { kind: text ? "resume" : "pass", text, notice };
  },
  end(call) {
    settleUnrun(call, true);
    call.kernel.sessionIndex.endTurn(call.checkout, actorOf(call), "over");
    call.kernel.undo.endTurn(call.checkout, actorOf(call));
    return PASS;
  },
};
