// Keeps the page signed in and listening, through restarts of the kernel.
import { eventParser } from "../../client/event-stream.ts";
import type { RuleWords } from "../../kernel/cockpit/protocol.ts";
import type { ApprovalRequest, StreamEvent } from "../../kernel/protocol.ts";
import { Store } from "../store.ts";
import { get, sendSignedIn, storedToken, token } from "./api.ts";
import { policyRules } from "./policy-rules.ts";
import { hearOf, replaceQueue } from "./queue.ts";
import { chosenProject, redeem, resume, takePass } from "./session.ts";

const RETRY_MS = 1000;
const PING_EVERY_MS = 1500;
const PING_PATIENCE_MS = 2500;

export type Connection = "connecting" | "live" | "stalled" | "down" | "stranger" | "resting" | "signed-out";

export const connection = new Store<Connection>("connecting");
export const latestEvent = new Store<StreamEvent | undefined>(undefined);
export const projects = new Store<string[]>([]);

/** A browser opens six connections to a server and each tab's stream holds one, so tabs out of sight give way. */
const tabs = new BroadcastChannel("cockpit");

/** `ticket` is from the link that opened the page, if one did. */
export async function stayConnected(ticket: string | undefined): Promise<void> {
  try {
    if (ticket) await redeem(ticket);
    await takePass();
  } catch {
    token.value = storedToken.value = "";
    connection.value = "signed-out";
    return;
  }
  for (;;) {
    const anotherTab = new AbortController();
    tabs.onmessage = () => document.hidden && anotherTab.abort();
    const state = await listen(anotherTab.signal).catch(() => "down" as const);
    // A reload can end the stream too, so the stored token is given up only once signing in again has failed.
    if (!token.value) storedToken.value = "";
    token.value = "";
    const isResting = anotherTab.signal.aborted;
    // A stream that is still open because something else failed must not be left behind.
    anotherTab.abort();
    connection.value = isResting ? "resting" : state;
    await new Promise((resolve) => {
      if (isResting && document.hidden) document.addEventListener("visibilitychange", resolve, { once: true });
      else setTimeout(resolve, RETRY_MS);
    });
  }
}

/** Returns when the connection has ended. */
async function listen(signal: AbortSignal): Promise<"down" | "stranger"> {
  if (!token.value && !(await resume())) return "stranger";
  // The stream is opened first and read last, so that nothing falls between it and the lists.
  const stream = await sendSignedIn("/api/events", { signal });
  const [waiting, roots, rules] = await Promise.all([
    get<ApprovalRequest[]>("/api/approvals/pending"),
    get<string[]>("/api/projects"),
    get<RuleWords[]>("/api/cockpit/rules"),
  ]);
  policyRules.value = rules;
  replaceQueue(waiting);
  projects.value = roots;
  if (!roots.includes(chosenProject.value)) chosenProject.value = roots[0] ?? "";
  connection.value = "live";
  if (!document.hidden) tabs.postMessage("listening");

  void keepPinging(signal);
  await readEvents(stream, (events) => {
    const unknown = events.filter((event) => !projects.value.includes(event.project)).map((event) => event.project);
    if (unknown.length > 0) projects.value = [...new Set([...projects.value, ...unknown])].sort();
    hearOf(events.flatMap((event) => (event.type === "approval" ? event.approval : [])));
    for (const event of events) latestEvent.value = event;
  });
  return "down";
}

/** A kernel that is suspended or stuck keeps its stream open, so silence there says nothing. */
async function keepPinging(signal: AbortSignal): Promise<void> {
  const become = (state: Connection): void => {
    if (!signal.aborted && connection.value !== state) connection.value = state;
  };
  for (;;) {
    await new Promise((resolve) => setTimeout(resolve, PING_EVERY_MS));
    if (signal.aborted) return;
    const patience = setTimeout(() => become("stalled"), PING_PATIENCE_MS);
    const state = await get("/api/cockpit/ping", signal).then(
      () => "live" as const,
      () => "stalled" as const,
    );
    clearTimeout(patience);
    become(state);
  }
}

/** All events of a chunk are heard in one go, so that a burst costs one render. */
async function readEvents({ body }: Response, hear: (events: StreamEvent[]) => void): Promise<void> {
  if (!body) return;
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  const parse = eventParser();
  for (let read = await reader.read(); !read.done; read = await reader.read()) hear(parse(read.value));
}
