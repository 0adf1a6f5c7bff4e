// The exporter's thread. It checks its settings and reports on them, and starts to send when it is told to.
import { parentPort, workerData } from "node:worker_threads";
import { exportLogs } from "../export/exporter.ts";
import { addressOf, destinationOf, exportVariables } from "../export/settings.ts";
import type { ExportJob, ExportPlan } from "../kernel/export.ts";
import { messageOf } from "../platform/errors.ts";

function plan({ vantaHome, variables }: ExportJob): ExportPlan {
  try {
    const to = destinationOf(variables);
    if (!to) return {};
    parentPort?.once("message", () => exportLogs(vantaHome, to, (problem) => parentPort?.postMessage(problem)));
    return { address: addressOf(to), variables: exportVariables(variables) };
  } catch (error) {
    return { problem: messageOf(error) };
  }
}

parentPort?.postMessage(plan(workerData));
