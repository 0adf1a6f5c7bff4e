import { decideOn, unvouchedCode } from "../core/permissions/decide.ts";
import type { Policy } from "../settings/policy.ts";
import type { ApprovalRequest } from "./protocol.ts";

/** The request as the policy now answers it, where a change made while it waited leaves a person nothing to decide. */
export function answeredByPolicy(policy: Policy, request: ApprovalRequest): ApprovalRequest | undefined {
  const { decision, layer, reason } = decideOn(policy, request, request.mode);
  // No allow rule makes up for an undo copy that could not be kept, opens the sandbox, or stands in for one.
  const isAllowed =
    decision === "allow" &&
    layer === "rules" &&
    request.layer !== "undo" &&
    request.layer !== "sandbox" &&
    !(request.unsandboxed && unvouchedCode(policy, request).length > 0);
  if (!isAllowed && decision !== "deny") return undefined;
  const answer = { by: "policy", byPolicy: true, at: Date.now(), note: reason };
  return { ...request, status: isAllowed ? "approved" : "denied", answer };
}
