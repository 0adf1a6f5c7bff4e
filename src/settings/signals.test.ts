import { appendFileSync, readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { decision, policyFiles, subjectOf } from "../../test/policy.ts";
import { fixture } from "../../test/verdicts.ts";

const box = fixture();
afterAll(() => box.remove());

function operator(files = {}) {
  const { store, policy, write } = policyFiles(box, files);
  return {
    write,
    signals: store.signals,
    inAuto: (command: string) => decision(box, policy(), command, "auto"),
    answers(answer: "allow" | "deny", ...commands: string[]) {
      for (const command of commands) {
        const subject = subjectOf(box, command);
        store.signals.record({ ...subject, reason: subject.verdict.reason }, answer);
      }
    },
  };
}

const referenceLine = (value: string) =>
  JSON.stringify({
    id: "1",
    timestamp: "2026-03-01T10:00:00.000Z",
    kind: "approval_decision",
    context: "outside the root: run shell command: cat /etc/hosts",
    chosen: { label: value, value },
    provenance: { source: "human_approval", toolName: "shell_cmd", actionClass: "risky_tool" },
  });

test("a kind of action that keeps being denied is no longer auto-allowed, until approvals wear that off", () => {
  const { answers, inAuto } = operator();
  answers("deny", "cat /etc/a", "cat /etc/b");
  expect(inAuto("cat /etc/hosts").decision).toBe("allow");
  answers("deny", "head /etc/c");
  expect(inAuto("cat /etc/hosts")).toMatchObject({
    decision: "ask",
    layer: "profile",
    reason: expect.stringContaining("denied 3 of the last 3"),
  });
  expect([inAuto("touch /tmp/a").decision, inAuto("ls").decision]).toEqual(["allow", "allow"]);
  answers("allow", "cat /etc/d", "cat /etc/d", "cat /etc/d");
  expect(inAuto("cat /etc/hosts").decision).toBe("allow");
});

test("one path that keeps being denied stays so among many approvals", () => {
  const { answers, inAuto } = operator();
  for (let round = 0; round < 3; round++) {
    answers("deny", "cat /etc/hosts");
    answers("allow", "cat /etc/a", "cat /etc/b", "cat /etc/c");
  }
  expect([inAuto("head /etc/hosts").decision, inAuto("cat /etc/a").decision]).toEqual(["ask", "allow"]);
});

test("only the deciding finding is blamed, and an action that the kernel allows is learned as itself", () => {
  const { answers, inAuto } = operator();
  for (let round = 0; round < 3; round++) answers("deny", "git push > /tmp/log", "touch a");
  expect(["touch /tmp/log", "touch a", "touch b"].map((command) => inAuto(command).decision)).toEqual([
    "allow",
    "ask",
    "allow",
  ]);
});

test("the reference implementation's lines count against their tool, however the file was saved", () => {
  const lines = [referenceLine("deny"), "not json", "", referenceLine("deny"), referenceLine("deny")];
  const { signals, inAuto, answers, write } = operator({ "preferences.jsonl": `\uFEFF${lines.join("\r\n")}` });
  expect(inAuto("cat /etc/hosts").layer).toBe("profile");
  answers("allow", "git push");
  expect(signals.infer()).toMatchObject({
    inferred: { autonomyLevel: "low", scopeAppetite: "narrow", riskTolerance: "conservative", confidence: 0.8 },
    signals: { denied: 3, approved: 1, skipped: 1 },
  });
  write({ "preferences.jsonl": `${referenceLine("allow")}\n`.repeat(9) });
  expect(inAuto("cat /etc/hosts").decision).toBe("allow");
  expect(signals.infer().signals).toMatchObject({ denied: 0, approved: 9 });
});

test("a signal holds no secret, and a torn line before it does not take it along", () => {
  const { signals, answers } = operator();
  appendFileSync(signals.path, '{"id":"torn');
  answers("deny", `API_TOKEN=hunter2hunter2 git push ${"x".repeat(300)}`);
  const line = readFileSync(signals.path, "utf8").split("\n")[1];
  expect(line).not.toContain("hunter2");
  expect(JSON.parse(line)).toMatchObject({
    chosen: { value: "deny" },
    rejected: { value: "allow" },
    provenance: { actionClass: "one_way" },
  });
  expect(JSON.parse(line).context).toHaveLength(240);
  expect(signals.infer().signals).toMatchObject({ denied: 1, skipped: 1 });
});
