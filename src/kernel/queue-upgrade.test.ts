import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, beforeEach, expect, test } from "vitest";
import { serve } from "../../test/kernel.ts";
import { type Scratch, scratch, writeTree } from "../../test/scratch.ts";
import { sha256 } from "../platform/hash.ts";
import { projectIdOf } from "../platform/project-state.ts";

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const PUSH = { command: "git push origin main" };
const write = (content: string) => ({ tool: "write", path: "../notes.txt", content });

/** A kernel that finds the fixture's push and write, with their fingerprints as release 0.1.0 made them. */
function upgraded(status: string, change = (_verdict) => {}) {
  const text = readFileSync(join(import.meta.dirname, "fixtures/requests-format-1.json"), "utf8");
  const here = text.replaceAll("HOME/p", box.root).replaceAll("HOME/notes", join(box.root, "../notes"));
  const actions = [PUSH.command, ["write_file", { path: "../notes.txt", content: "seen" }]];
  const projectId = projectIdOf(box.root);
  for (const [at, { request, lifetime }] of JSON.parse(here.replaceAll("HOME", box.home)).entries()) {
    request.verdict.findings[0].reason = request.reason.replace("~/notes", "~/work/notes");
    change(request.verdict);
    const effects = request.verdict.effects.map(({ span: _span, ...effect }) => effect);
    const fingerprint = sha256(JSON.stringify([projectId, box.root, actions[at], effects]));
    const answer = status === "pending" ? undefined : { by: "operator", at: Date.now() };
    const stored = { ...request, status, answer, expiresAt: Date.now() + lifetime };
    writeTree(box.vantaHome, {
      [`requests/${projectId}-${request.id}.json`]: JSON.stringify({
        projectId,
        request: stored,
        fingerprint,
        lifetime,
      }),
    });
  }
  return serve(box);
}

test("an approval of release 0.1.0 releases that very call, once, and nothing more in its session", async () => {
  const kernel = await upgraded("approved");
  const decisions = [];
  for (const action of [write("unseen"), write("seen"), write("seen"), PUSH, PUSH]) {
    decisions.push((await kernel.agent.gate(action, { session: "s", mode: "auto", queue: false })).decision);
  }
  expect(decisions).toEqual(["ask", "allow", "ask", "allow", "ask"]);
});

test("a waiting request of release 0.1.0 is not queued twice, and its answer holds over a restart", async () => {
  const before = await upgraded("pending");
  expect(await before.agent.gate(PUSH)).toMatchObject({ decision: "ask", approval: { id: 1 } });
  await before.operator.answer(1, "deny");
  expect((await before.operator.answer(2, "approve")).reason).toContain("asked again if");
  await before.kill("SIGTERM");
  const { agent } = await serve(box);
  expect([(await agent.gate(PUSH)).decision, (await agent.gate(write("seen"))).decision]).toEqual(["deny", "allow"]);
});

test.each([
  ["another reason", ({ findings }) => Object.assign(findings[0], { reason: "pushes the branch to its remote" })],
  ["another command", ({ effects }) => Object.assign(effects[0], { argv: ["git", "push"] })],
])("an approval of release 0.1.0 that was given for %s releases nothing", async (_name, change) => {
  const kernel = await upgraded("approved", change);
  expect(await kernel.agent.gate(PUSH)).toMatchObject({ decision: "ask", approval: { status: "pending" } });
});
