// One use of every route, through the typed client. What a round changes, it changes back where a route can.
import { createHmac } from "node:crypto";
import type { Timings } from "./timings.ts";
import { turn, type Workplace } from "./workplace.ts";

const READS = [
  ...["status", "doctor", "projects", "projects/identity", "hosts", "hosts everywhere", "settings", "policy", "trust"],
  ...["policy/signals", "approvals", "approvals/pending", "approvals/pending everywhere", "goals", "loops", "grants"],
  ...["log", "log everywhere", "log?q=nowhere-at-all for a word that is nowhere", "log/summary", "log/remedies"],
  ...["log/summary everywhere", "log/verify", "log/chains everywhere", "log/export", "pause", "notify", "sandbox"],
  ...["sessions everywhere", "sessions/find?id=at-work", "sessions/story?id=at-work", "undo", "undo/turn"],
  ...["cockpit/ping", "cockpit/rules"],
];

export async function useRoutes({ box, operator, size }: Workplace, timings: Timings, round: number): Promise<void> {
  const get = (path: string) => timings.route(operator, `GET /api/${path}`);
  const post = (path: string, body?: unknown) => timings.route(operator, `POST /api/${path}`, body);
  const actor = { agent: "codex", session: `routes-${round}` };
  let count = 0;
  const ask = async (action: object = { command: `git push origin topic-${round}-${count++}` }): Promise<number> =>
    (await post("gate that asks", { ...action, ...actor })).approval.id;

  await turn(box, operator, `routes-${round}`, size.filesInLastTurn);
  for (const path of READS) await get(path);
  const stop = new AbortController();
  await timings.of("GET /api/events", () => operator.events(stop.signal));
  stop.abort();
  await post("undo/turn/restore", {});

  const read = { command: `grep -rn name${round} src | head`, ...actor };
  await post("undo/turn", { ...actor, prompt: "Look around" });
  for (const path of ["assess", "explain", "gate", "undo/done"]) await post(path, read);
  await post("undo/turn/end", actor);
  await post("run", "read file package.json");
  const { ticket } = await post("gate with a ticket", { ...read, contain: "always" });
  await post("sandbox/start", { ticket, script: read.command, cwd: box.root, env: box.env });
  await post("sandbox/finish", { ticket, code: 0, output: "" });
  await post(`sandbox/always/${await ask({ command: `docker run image-${round}`, contain: "always" })}`);
  await post("sandbox", { forget: (await get("sandbox")).outside[0] });

  const write = await ask({ tool: "write", path: `${box.home}/notes-${round}.txt`, content: "text" });
  for (const part of ["", "/file", "/asker", "/rules"]) await get(`approvals/${write}${part}`);
  await post(`approvals/${write}/rules`, { answer: "session" });
  await post("grants/revoke", { key: (await get("grants"))[0].key });
  await post("approvals", { id: (await post("approvals/propose", `git push origin ${round}`)).id, decision: "deny" });
  for (const answer of ["approve", "deny", "withdraw"]) await post(`approvals/${answer}/${await ask()}`);

  for (const path of ["goals", "goals/add"]) {
    const { id } = await post(path, "ship the checkout page");
    for (const change of ["complete", "reopen", "edit", "remove"]) await post(`goals/${change}/${id}`, "ship it");
  }

  const { id } = await post("loops/add", { goal: `routes ${round}`, check: "true" });
  await get(`loops/show/${id}`);
  await post(`loops/wait/${id}`, { pid: process.pid, until: new Date().toISOString() });
  await post(`loops/held/${id}`, { sessions: [] });
  await post(`loops/begin/${id}`, { pid: process.pid });
  await post(`loops/record/${id}`, { passed: false, note: "" });
  const { escalations } = await post(`loops/end/${id}`, { escalation: "stuck" });
  await post(`loops/clear/${id}/${escalations[0].id}`);
  for (const change of ["pause", "resume", "kill"]) await post(`loops/${change}/${id}`);

  const rule = { action: "deny", host: "example.org" };
  await post("policy/rules", { rules: [rule] });
  await post("policy/rules/remove", { rule });
  for (const change of ["add", "remove"]) await post("policy/roots", { [change]: "~/library" });
  await post("policy/auto-mode", { softDeny: round % 2 === 0 });
  await post("policy/profile", { approvalPreferences: { web_search: "always_ask" } });
  await post("hosts/settings", { answerPrompts: true });
  const { digest } = await get("trust");
  await get(`cockpit/files-to-trust?digest=${digest}`);
  await post("trust", { digest });
  await post("hooks/fire", { input: { event: "Stop" } });
  await post("trust/revoke");

  for (const path of ["pause", "resume"]) await post(path, {});
  for (const away of [true, false]) await post("away", { away });
  await post("notify", { command: "true" });
  await post("notify/test");
  await post("notify", { off: true });
  await post("projects");
  await post("projects/identity", { same: false, from: `${box.home}/gone` });
  await post("log", `a note with struck-value-${round}`);
  await post("log/strike", { value: `struck-value-${round}` });
  await post("log/export", { variables: null });

  const link = await fetch((await post("cockpit/link")).url, { redirect: "manual" });
  await post("cockpit/redeem", { ticket: link.headers.get("location")?.split("#")[1] });
  const pass = await post("cockpit/pass");
  const { challenge } = await post("cockpit/greet", { id: pass.id, nonce: "once" });
  const proof = createHmac("sha256", pass.key).update(`page ${challenge}`).digest("hex");
  await post("cockpit/resume", { id: pass.id, proof });
}
