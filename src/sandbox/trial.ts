// A real run of the whole sandbox, in a folder of its own and with no kernel: a command must work, and be held.
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Confinement } from "../kernel/containment/confinement.ts";
import { trustedPath } from "../kernel/containment/programs.ts";
import { Supervision } from "../kernel/containment/supervision.ts";
import type { Check } from "../kernel/protocol.ts";
import { messageOf } from "../platform/errors.ts";
import { localWorld } from "../platform/world.ts";
import { Seatbelt } from "./macos/seatbelt.ts";
import type { Job } from "./runner.ts";
import { runSupervised } from "./sandbox.ts";
import { missingPart, remedyFor, type SandboxStatus } from "./status.ts";

const TRIAL_MS = 30_000;
const COMMAND = "echo > inside; { echo > ../outside; } 2>/dev/null";

async function runOnce(confinement: Confinement, job: Job & { ticket: string }): Promise<void> {
  const path = trustedPath(process.env);
  if (process.platform === "darwin") {
    const seatbelt = new Seatbelt({ post: async <Answer>() => ({ plan: confinement.plan() }) as Answer }, path);
    await seatbelt.run(job).finally(() => seatbelt.close());
    return;
  }
  const socket = join(confinement.world.vantaHome, "sandbox.sock");
  const nothing = async (): Promise<undefined> => undefined;
  const server = await new Supervision(socket, {
    start: () => confinement,
    step: nothing,
    end: nothing,
    close: nothing,
  }).listen();
  await runSupervised(socket, path, job).finally(() => server.close());
}

/** What went wrong, if anything. */
async function complaintOf(home: string): Promise<string | undefined> {
  const [root, vantaHome] = [join(home, "project"), join(home, ".vanta")];
  for (const folder of [root, vantaHome]) mkdirSync(folder);
  const verdict = { effects: [], findings: [] };
  const ticket = { id: "trial", command: COMMAND, name: "", root, cwd: root, verdict, openings: [] };
  const confinement = new Confinement({ ...ticket, contain: "always" }, localWorld({ root, home, vantaHome }), {});
  let output = "";
  await runOnce(confinement, {
    ticket: ticket.id,
    command: COMMAND,
    cwd: root,
    env: { PATH: process.env.PATH },
    signal: AbortSignal.timeout(TRIAL_MS),
    onOutput(text) {
      output += text;
    },
  });
  if (existsSync(join(home, "outside"))) return "it let a command write outside its project";
  if (existsSync(join(root, "inside"))) return undefined;
  return output.trim().split("\n")[0]?.replace("vanta: the sandbox failed: ", "") || "its command did not run";
}

export async function trySandbox(): Promise<SandboxStatus> {
  const missing = missingPart();
  if (missing) return missing;
  const home = realpathSync(mkdtempSync(join(existsSync(tmpdir()) ? tmpdir() : "/tmp", "vanta-trial-")));
  const complaint = await complaintOf(home).catch(messageOf);
  rmSync(home, { recursive: true, force: true });
  if (complaint === undefined) return { available: true };
  const install = process.platform === "linux" ? remedyFor(complaint) : "run Vanta outside any other sandbox";
  return { available: false, why: `a trial failed (${complaint})`, install };
}

export async function checkSandbox(): Promise<Check> {
  const status = await trySandbox();
  if (status.available) {
    return { name: "sandbox", state: "ok", detail: "a trial command ran in it, and could not write outside" };
  }
  return { name: "sandbox", state: "note", detail: `no sandbox: ${status.why}`, remedy: status.install };
}
