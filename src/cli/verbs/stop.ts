import { openProven, silentKernel } from "../../client/handshake.ts";
import { stopKernel } from "../../client/launcher.ts";
import { kernelDir } from "../../kernel/address.ts";
import { lockHolder } from "../../kernel/lock.ts";
import { findHomes } from "../../platform/home.ts";
import { printResult } from "../output.ts";
import { wantsJson } from "../verb.ts";

export const help = `vanta stop [--json]

Stops the kernel. Waiting requests are kept, and whatever next needs the kernel starts it again.`;

export async function run(args: string[]): Promise<undefined> {
  const json = wantsJson("stop", args);
  const { vantaHome } = findHomes();
  const proven = await openProven(vantaHome);
  if (proven) await stopKernel(proven);
  // The id of a kernel that has given no proof may be one of another container's, so it is not signalled from here.
  const silent = proven ? undefined : await lockHolder(kernelDir(vantaHome));
  if (silent) throw silentKernel(silent);
  printResult({ stopped: proven !== undefined }, json, ({ stopped }) =>
    stopped ? "The kernel has stopped." : "The kernel was not running.",
  );
}
