// What the sandbox adds to a command, as whole processes, beside Codex's own sandbox. Needs Linux, with bubblewrap.
import { execFileSync, spawnSync } from "node:child_process";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { codex, installClients } from "../e2e/hosts/clients.ts";
import { wrapperPath, writeWrapper } from "../src/kernel/containment/wrapper.ts";
import { shellQuote } from "../src/platform/quote.ts";
import { serve } from "../test/kernel.ts";
import { cli, scratch, writeTree } from "../test/scratch.ts";
import { report, takeTurns, time } from "./measure.ts";

const FILES = 50_000;
installClients();
const box = scratch({ ".gitignore": "out\n" });
const files = (count: number, name: (n: number) => string) => Array.from({ length: count }, (_, n) => [name(n), ""]);
box.write(Object.fromEntries(files(FILES, (n) => `src/${n % 500}/${n}.ts`)));
const inHome = [".ssh/id_ed25519", ".aws/credentials", ".npmrc", ".config/gh/hosts.yml", ".npm/_cacache/index"];
writeTree(box.home, Object.fromEntries([...inHome, ".codex/config.toml"].map((name) => [name, ""])));
execFileSync("cp", ["/bin/true", join(box.root, "unread")]);
mkdirSync(join(box.root, "out"));
const { agent } = await serve(box);
writeWrapper(box.vantaHome);

const timed = ([program = "", ...args]: string[]): Promise<number> =>
  time(() => {
    const { status, stderr } = spawnSync(program, args, {
      cwd: box.root,
      env: { ...box.env, SHELL: "/bin/bash" },
      stdio: ["ignore", "ignore", "pipe"],
    });
    if (status !== 0) throw new Error(`${program} exited with ${status}: ${stderr}`);
  });

/** As Claude Code runs a command, with its shell prefix and without. The hook's call is paid either way. */
async function asHost(command: string, isWrapped: boolean): Promise<number> {
  const script = `true && eval '${command}' < /dev/null && pwd -P >| /dev/null`;
  const { contained } = await agent.gate({ command }, { contain: isWrapped ? "unread" : undefined });
  if (contained !== (isWrapped && command.includes("./unread")))
    throw new Error(`${command}: contained is ${contained}`);
  return timed(["bash", "-c", isWrapped ? `${shellQuote(wrapperPath(box.vantaHome))} ${shellQuote(script)}` : script]);
}

try {
  const binary = codex.program[1]?.replace("codex/bin/codex.js", `codex-linux-${process.arch}/vendor`) ?? "";
  const [native = ""] = execFileSync("find", [`${binary}/`, "-type", "f", "-name", "codex"], {
    encoding: "utf8",
  }).split("\n");
  const ms = await takeTurns(41, {
    codex: () => timed([native, "sandbox", "--", "true"]),
    codexAsInstalled: () => timed([...codex.program, "sandbox", "--", "true"]),
    bare: () => asHost("./unread", false),
    contained: () => asHost("./unread", true),
    read: () => asHost("true", false),
    passed: () => asHost("true", true),
    exec: () => timed([process.execPath, cli, "exec", "--", "true"]),
  });
  report("codex sandbox -- true, its binary", ms.codex, "ms");
  report("codex sandbox -- true, through its launcher", ms.codexAsInstalled, "ms");
  report("containing a host's command adds, with 50,000 files", ms.contained - ms.bare, "ms");
  report("  as a share of Codex's binary", (ms.contained - ms.bare) / ms.codex, "times", { atMost: 0.5 });
  report("passing a host's command through adds", ms.passed - ms.read, "ms", { atMost: 3 });
  report("vanta exec -- true", ms.exec, "ms");
  report("  as a multiple of Codex's binary", ms.exec / ms.codex, "times", { atMost: 2.5 });

  const writes = "./unread; seq 5000 | split -l 1 - out/; rm out/*";
  const busy = await takeTurns(5, { bare: () => asHost(writes, false), contained: () => asHost(writes, true) });
  report("each file that is written or deleted in the sandbox adds", (busy.contained - busy.bare) / 10, "µs");
} finally {
  await box.remove();
}
