// The state of each project's chain, cheap enough for a page to ask every few seconds.
import { join } from "node:path";
import { forgedIn } from "../../audit/forged.ts";
import { headFile } from "../../audit/head.ts";
import type { ChainReport, ProjectChain } from "../../audit/query.ts";
import { EVENTS, SEGMENTS, segmentsAfter } from "../../audit/segments.ts";
import { messageOf } from "../../platform/errors.ts";
import { stampOf } from "../../platform/files.ts";
import type { Project } from "../project.ts";

/** A log that keeps changing is checked for at most one part in this many of the time. */
const REST_FACTOR = 10;
/** A check that is quicker than this is simply done again. */
const QUICK_MS = 200;

const latest = new WeakMap<Project, { stamp: string; restsUntil: number; report: Promise<ChainReport> }>();

export async function chainOf(project: Project): Promise<ProjectChain> {
  try {
    return { project: project.root, ...(await project.openLedgers().audit.verify()) };
  } catch (error) {
    return { project: project.root, intact: false, problem: messageOf(error) };
  }
}

function stampOfLog({ dataDir, stateDir }: Project): string {
  try {
    const segments = segmentsAfter(dataDir, 0).flatMap(({ path }) => [path, `${path}.gz`]);
    return [join(dataDir, EVENTS), join(dataDir, SEGMENTS), headFile(stateDir), ...segments].map(stampOf).join();
  } catch (error) {
    return messageOf(error); // The check says why.
  }
}

async function examine(project: Project): Promise<ChainReport> {
  const chain = await chainOf(project);
  if (chain.intact) return chain;
  const forged = await (async () => forgedIn(project.openLedgers().audit.place))().catch(() => undefined);
  return { ...chain, forged: forged ?? "unknown" };
}

/** Checks again only when one of the log's files has changed. */
export function reportOn(project: Project): Promise<ChainReport> {
  const [known, stamp, start] = [latest.get(project), stampOfLog(project), Date.now()];
  if (known && (known.stamp === stamp || start < known.restsUntil)) return known.report;
  const check = { stamp, restsUntil: Infinity, report: examine(project) };
  latest.set(project, check);
  return check.report.finally(() => {
    const took = Date.now() - start;
    // The first check of a long log reads all its segments, which later ones skip.
    check.restsUntil = known && took > QUICK_MS ? Date.now() + took * REST_FACTOR : 0;
  });
}
