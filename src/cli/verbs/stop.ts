import { stopRunningKernel } from "../../client/stop.ts";
import { findHomes } from "../../platform/home.ts";
import { printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta stop [--json]

Stops the kernel. Waiting requests are kept, and whatever next needs the kernel starts it again.
This does not stop any agent: vanta pause does.`;

export async function run(args: string[]): Promise<undefined> {
  const json = wantsJson("stop", args);
  printResult(
    { stopped: await stopRunningKernel(findHomes().vantaHome) },
    json,
    ({ stopped }) =>
      `The kernel ${stopped ? "has stopped" : "was not running"}. A guarded agent's next call starts it again; to stop the agents, run vanta pause.`,
  );
}
