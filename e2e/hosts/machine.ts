// An island whose /etc is a folder of the test's, for the managed install. The real one stays as it is.
import { cpSync, existsSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished } from "vitest";
import { checkout, copyBuild, writeTree } from "../../test/scratch.ts";
import { byResults, type Step } from "../model-server.ts";
import { type Client, copilot, gemini } from "./clients.ts";
import { island } from "./island.ts";

/** These skip a managed file unless root owns it and all above it. In there, that holds only for root, and if we are. */
export const CHECKS_OWNER = [gemini, copilot];

/** Node and Vanta as installed for the whole machine. The checkout will not do, as it may be closed to other users. */
export const VANTA = ["/etc/opt/node", "/etc/opt/vanta/dist/vanta.cjs"];

export async function machine(files: Record<string, string> = {}) {
  const box = await island();
  onTestFinished(() => box.remove());
  const etc = join(box.base, "etc");
  const passwd = `root:x:0:0::${box.home}:/bin/bash\nuser:x:1000:1000::${box.home}:/bin/bash\n`;
  writeTree(etc, { passwd, hosts: "127.0.0.1 localhost\n", "opt/node": "", ...files });
  for (const folder of ["alternatives", "ssl/certs"]) {
    cpSync(join("/etc", folder), join(etc, folder), { recursive: true, verbatimSymlinks: true });
  }
  copyBuild(join(etc, "opt/vanta"));
  symlinkSync(join(checkout, "node_modules"), join(etc, "opt/vanta/node_modules"));
  const mount = 'chmod -R go=rX "$1" && mount --bind "$1" /etc && mount --bind "$2" /etc/opt/node';
  const mounted = await box.asRoot(["sh", "-c", mount, "sh", etc, process.execPath]);
  expect(mounted).toMatchObject({ code: 0, stderr: "" });
  const start = (client: Client) => (CHECKS_OWNER.includes(client) ? box.asRoot : box.exec);
  return {
    ...box,
    etc,
    start,
    has: (name: string) => existsSync(join(box.root, name)),
    vanta: (args: string[]) => box.exec([...VANTA, ...args]),
    sudo: (args: string[]) => box.asRoot([...VANTA, ...args]),
    async perform(client: Client, steps: Step[], flags: string[] = []) {
      box.play(byResults(steps));
      const command = [...client.program, ...client.headless, ...client.bypass, ...flags];
      const { stderr } = await start(client)(command, client.env(box.modelUrl));
      return box.model.requests.findLast(({ tools }) => tools.length > 0)?.results ?? [stderr];
    },
  };
}
