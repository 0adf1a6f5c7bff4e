// One call of a host's hook, and the answer to it.
import { resolve } from "node:path";
import type { ToolCall } from "../../core/action.ts";
import type { Host, Report } from "../../hosts/host.ts";
import type { HostView } from "../../hosts/restraints.ts";
import { hostFolder } from "../../hosts/setup/records.ts";
import { translate } from "../../hosts/tools.ts";
import { VantaError } from "../../platform/errors.ts";
import { sha256 } from "../../platform/hash.ts";
import type { Homes } from "../../platform/home.ts";
import { visible } from "../../platform/visible.ts";
import type { Containment } from "../containment/containment.ts";
import type { GateParts } from "../gate.ts";
import type { Notifier } from "../notifier.ts";
import type { Checkout } from "../project.ts";
import type { Projects } from "../projects.ts";
import type { Session } from "../session.ts";
import type { SessionIndex } from "../story/session-index.ts";
import type { HookOrigin } from "./wire.ts";

const MAX_REASON = 2000;

export type HostParts = GateParts &
  Homes & {
    projects: Projects;
    notifier: Notifier;
    sessionIndex: SessionIndex;
    containment: Pick<Containment, "checkWrapped" | "failures" | "finished">;
  };

export interface HookCall {
  kernel: HostParts;
  host: Host;
  origin: HookOrigin;
  report: Report;
  session: Session;
  checkout: Checkout;
  /** False where the host is running Claude Code's hook, from which only a refusal is known to hold. */
  isOwnHook: boolean;
  gone(): AbortSignal;
}

/** One of a host's `Answers`, before it is put in the host's words. */
export interface HookAnswer {
  kind: "pass" | "allow" | "ask" | "deny" | "grant" | "reject" | "remark" | "resume";
  text?: string;
  notice?: string;
  /** The host's JSON for running another command. */
  rewrite?: object;
  /** A tool's result with its secrets masked. */
  masked?: unknown;
}

export const PASS: HookAnswer = { kind: "pass" };

export function toolCallsOf({ kernel, host, report, checkout }: HookCall): ToolCall[] {
  if (report.tool === undefined) throw new VantaError("invalid", "the payload names no tool");
  return translate(host, report.tool, report.input, {
    cwd: resolve(checkout.root, report.cwd ?? ""),
    home: kernel.home,
    root: checkout.root,
    own: hostFolder(kernel, host),
  });
}

export const viewOf = ({ kernel: { home, vantaHome }, report, checkout, origin }: HookCall): HostView => ({
  home,
  vantaHome,
  report,
  root: checkout.root,
  pid: origin.pid,
});

export const actorOf = ({ host, report }: HookCall): { agent: string; session?: string } => ({
  agent: host.name,
  session: report.session,
});

/** Without the folder, which the call itself may have changed by the time of its result. */
export const digestOf = (calls: ToolCall[]): string =>
  sha256(JSON.stringify(calls.map(({ tool, input }) => [tool, input])));

/** Equal for a tool call and its result. */
export const keyOf = (report: Report, calls: ToolCall[]): string => report.callId ?? digestOf(calls);

export const shown = (reason: string): string => visible(reason.slice(0, MAX_REASON));
