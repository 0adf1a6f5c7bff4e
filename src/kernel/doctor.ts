import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { shellQuote } from "../platform/quote.ts";
import { addressPath, operatorTokenPath } from "./address.ts";
import { checkPort, type Listener } from "./port.ts";
import type { Checkout, Project } from "./project.ts";
import type { Check } from "./protocol.ts";
import { type StatusParts, statusOf } from "./status.ts";

export interface DoctorParts extends StatusParts, Listener {
  vantaHome: string;
  permissions: { check(checkout: Checkout): Promise<Check[]> };
}

/** What only the kernel can tell about itself and a project. */
export async function examine(kernel: DoctorParts, checkout: Checkout): Promise<Check[]> {
  const { project } = checkout;
  return [
    await checkPort(kernel),
    checkFolder(project),
    ...checkModes(kernel, project),
    await checkChain(project),
    ...checkLedgers(kernel, project),
    ...(await kernel.permissions.check(checkout)),
  ];
}

function checkFolder({ movedIn, dataDir, maybeMovedFrom }: Project): Check {
  if (maybeMovedFrom) {
    const detail = `this may be the project that was in ${maybeMovedFrom}, so every action asks`;
    return { name: "folder", state: "problem", detail, remedy: "run vanta project same, or vanta project new" };
  }
  if (movedIn) return { name: "folder", state: "ok", detail: dataDir };
  const remedy =
    "to keep them with the project, run vanta doctor in a project folder that can be written, after git stash pop if a stash holds .vanta/";
  return { name: "folder", state: "note", detail: `the ledgers are in ${dataDir}`, remedy };
}

function checkModes({ vantaHome }: DoctorParts, { dataDir }: Project): Check[] {
  const guarded = [
    vantaHome,
    operatorTokenPath(vantaHome),
    addressPath(vantaHome),
    join(vantaHome, "audit.key"),
    dataDir,
    join(dataDir, "api-token"),
  ];
  const open = guarded.filter((path) => existsSync(path) && (statSync(path).mode & 0o077) !== 0);
  if (open.length === 0) return [{ name: "modes", state: "ok", detail: "keys, tokens and ledgers are private" }];
  return open.map((path) => ({
    name: "modes",
    state: "problem",
    detail: `other users can open ${path}`,
    remedy: `chmod go-rwx ${shellQuote(path)}`,
  }));
}

async function checkChain(project: Project): Promise<Check> {
  const chain = await project.openLedgers().audit.verify();
  if (chain.intact) return { name: "audit chain", state: "ok", detail: `intact, ${chain.events} events` };
  const remedy = "restore the log from a backup, or run vanta audit restart";
  return { name: "audit chain", state: "problem", detail: chain.problem, remedy };
}

function checkLedgers(kernel: DoctorParts, project: Project): Check[] {
  const { problems = [] } = statusOf(kernel, project);
  if (problems.length === 0) return [{ name: "ledgers", state: "ok", detail: "approvals, goals and loops read whole" }];
  return problems.map((detail) => ({ name: "ledgers", state: "problem", detail, remedy: "mend it in an editor" }));
}
