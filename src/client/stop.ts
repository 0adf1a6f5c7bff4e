import { kernelDir } from "../kernel/address.ts";
import { lockHolder } from "../kernel/lock.ts";
import { openProven, silentKernel } from "./handshake.ts";
import { stopKernel } from "./launcher.ts";

/** Whether there was one to stop. It may change the working folder. */
export async function stopRunningKernel(vantaHome: string): Promise<boolean> {
  const proven = await openProven(vantaHome);
  if (proven) await stopKernel(proven);
  // The id of a kernel that has given no proof may be one of another container's, so it is not ended from here.
  const silent = proven ? undefined : await lockHolder(kernelDir(vantaHome));
  if (silent) throw silentKernel(silent);
  return proven !== undefined;
}
