import { asOperator } from "../../commands/operator.ts";
import { checkHosts } from "../../install/doctor.ts";
import type { Check, ProjectInfo } from "../../kernel/protocol.ts";
import { messageOf } from "../../platform/errors.ts";
import { findRoot } from "../../platform/project.ts";
import { visibleLine } from "../../platform/visible.ts";
import { checkSandbox } from "../../sandbox/trial.ts";
import { paint, printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta doctor [--json]

Creates this project's .vanta/, takes in data of the reference implementation, and checks the port, file modes,
the audit chain, the ledgers, the configuration, the hosts and the sandbox.
Each problem comes with its remedy and makes it exit with 1.`;

const MARKS = { ok: ["green", "✓"], note: ["yellow", "!"], problem: ["red", "✗"] } as const;

function describe(check: Check): string {
  const [style, mark] = MARKS[check.state];
  const line = `${paint(style, mark)} ${check.name.padEnd(12)} ${visibleLine(check.detail)}`;
  return check.state === "ok" ? line : `${line}\n${" ".repeat(15)}${paint("dim", `→ ${visibleLine(check.remedy)}`)}`;
}

async function examine(): Promise<Partial<ProjectInfo> & { checks: Check[] }> {
  try {
    return await asOperator(async (client) => ({
      ...(await client.openProject()),
      checks: await client.get<Check[]>("/api/doctor"),
    }));
  } catch (error) {
    const remedy = "mend what that names, then run vanta doctor again";
    return { checks: [{ name: "kernel", state: "problem", detail: messageOf(error), remedy }] };
  }
}

export async function run(args: string[]): Promise<number> {
  const json = wantsJson("doctor", args);
  const { checks, ...project } = await examine();
  checks.push(...checkHosts(findRoot(process.cwd(), process.env)), await checkSandbox());
  const healthy = checks.every((check) => check.state !== "problem");
  const report = {
    name: "vanta",
    status: healthy ? "ready" : "problems",
    ...project,
    rule_zero: "A Block is final, and no failure ends in Allow.",
    checks,
  };
  printResult(report, json, () => checks.map(describe).join("\n"));
  return healthy ? 0 : 1;
}
