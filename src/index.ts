export type {
  DisplayAnswer,
  PluginCommand,
  PluginContext,
  PluginEvents,
  PluginHandler,
  PluginManifest,
  PluginTool,
  PluginToolResult,
} from "./agent/plugins/api.ts";
export { type Client, type ConnectOptions, connect } from "./client/client.ts";
export { assess } from "./commands/assess.ts";
export type { Action } from "./core/action.ts";
export type { Effect, Span, Target } from "./core/effect.ts";
export type { Decision, Layer, Mode } from "./core/permissions/decision.ts";
export type { RuleId, Stage } from "./core/policy/index.ts";
export type { Finding, Risk, Verdict } from "./core/verdict.ts";
export type {
  ApprovalRequest,
  Explanation,
  GateAnswer,
  GateOptions,
  RunResult,
  Status,
  StreamEvent,
} from "./kernel/protocol.ts";
export type { Approval } from "./ledgers/approvals.ts";
export type { Goal } from "./ledgers/goals.ts";
export type { LoopSummary } from "./ledgers/loops.ts";
export { VantaError } from "./platform/errors.ts";
