// Sends the person's answers. An approval stays in the page for a moment first: the kernel has not heard of it, so
// taking it back cannot fail or come too late, and a tab that is closed meanwhile approves nothing.
import { plural } from "../../commands/wording.ts";
import type { Rule, Suggestion } from "../../core/permissions/shapes.ts";
import { messageOf } from "../../platform/errors.ts";
import { visibleLine } from "../../platform/visible.ts";
import { projectName } from "../format.ts";
import { Store } from "../store.ts";
import { toast } from "../ui/toast.tsx";
import { get, post, withQuery } from "./api.ts";
import { connection, projects } from "./connection.ts";
import { isWaiting, type Queued, queue } from "./queue.ts";

export const TAKE_BACK_MS = 3000;

/** How far an approval goes. Nothing of it is saved before the approval is sent. */
export type Reach =
  /** `plain` also covers what the request's reason says, and `opening` keeps the sandbox open for the project. */
  { kind: "plain" | "once" | "opening" } | { kind: "session" | "always"; rules: Rule[] };

/** Words to follow "Approved". */
export const REACHES: Record<Reach["kind"], string> = {
  plain: "",
  once: " just once",
  session: " for its session",
  always: " for always",
  opening: " for always",
};

export interface HeldApproval {
  request: Queued;
  sendsAt: number;
  reach: Reach;
  /** Absent once it is on its way, and can no longer be taken back. */
  timer?: number;
}

/** By the request's key. */
export const heldApprovals = new Store<ReadonlyMap<string, HeldApproval>>(new Map());

export const rulesPathOf = ({ id, project }: Queued): string =>
  withQuery(`/api/approvals/${id}/rules`, { root: project });

/** Ids count within a project, so the id alone would not say which. */
export const nameOf = ({ id, project }: Queued): string => `request ${id} in ${projectName(project, projects.value)}`;

const postAnswer = ({ id, project }: Queued, answer: object): Promise<unknown> =>
  post(withQuery("/api/approvals", { root: project }), { id, ...answer });

/** The kernel works the rules out afresh, and a change of the policy could have made them others. */
async function postRules(request: Queued, answer: "session" | "always" | "never", shown: Rule[]): Promise<void> {
  const offered = (await get<Suggestion>(rulesPathOf(request)))[answer];
  if (JSON.stringify(offered) !== JSON.stringify(shown)) throw new Error("its rules have changed; look at them again");
  await post(rulesPathOf(request), { answer });
}

/** With `rules`, it is a "Never". Rejects with the kernel's reason. */
export async function deny(request: Queued, { note, rules }: { note?: string; rules?: Rule[] }): Promise<void> {
  await (rules ? postRules(request, "never", rules) : postAnswer(request, { decision: "deny", note }));
  toast(`${rules ? "Saved the rule and denied" : "Denied"} ${nameOf(request)}`);
}

export function approveShortly(request: Queued, reach: Reach = { kind: "plain" }): void {
  if (heldApprovals.value.has(request.key)) return;
  const held = { request, reach, sendsAt: Date.now() + TAKE_BACK_MS };
  setHeld(request.key, { ...held, timer: window.setTimeout(() => send(held), TAKE_BACK_MS) });
}

/** Of one request, or of all. */
export function takeBack(key?: string): void {
  const taken = [...heldApprovals.value.values()].filter(
    ({ request, timer }) => timer !== undefined && (key ?? request.key) === request.key,
  );
  for (const { request } of taken) setHeld(request.key);
  if (taken.length > 0) toast(`Took back ${plural(taken.length, "approval")}`);
}

function postApproval(request: Queued, reach: Reach): Promise<unknown> {
  if ("rules" in reach) return postRules(request, reach.kind, reach.rules);
  if (reach.kind === "opening") return post(withQuery(`/api/sandbox/always/${request.id}`, { root: request.project }));
  return postAnswer(request, { decision: "approve", once: reach.kind === "once" || undefined });
}

async function send(held: HeldApproval): Promise<void> {
  const { request, reach } = held;
  setHeld(request.key, held);
  try {
    if (connection.value !== "live") throw new Error("the kernel does not answer");
    if (!queue.value.some((each) => each.key === request.key && isWaiting(each))) throw new Error("it no longer waits");
    await postApproval(request, reach);
    toast(`Approved ${nameOf(request)}${REACHES[reach.kind]}`);
  } catch (error) {
    toast(`Could not approve ${nameOf(request)}: ${visibleLine(messageOf(error))}`, "failure");
  }
  setHeld(request.key);
}

const askBeforeLeaving = (event: Event): void => event.preventDefault();

function setHeld(key: string, held?: HeldApproval): void {
  const all = new Map(heldApprovals.value);
  clearTimeout(all.get(key)?.timer);
  if (held) all.set(key, held);
  else all.delete(key);
  heldApprovals.value = all;
  if (all.size > 0) addEventListener("beforeunload", askBeforeLeaving);
  else removeEventListener("beforeunload", askBeforeLeaving);
}
