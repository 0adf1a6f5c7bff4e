// What Claude Code's everyday calls cost at the installed hook, before and after the tool runs, and the first call's cost.
// With VANTA_BASELINE set to the folder of another build of Vanta, that one takes its turns too. No command is ever run.
import { fork } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Call, claude, configure } from "../test/hosts.ts";
import { checkout, run, scratch } from "../test/scratch.ts";
import { baseline, compare, takeTurns, traffic } from "./measure.ts";

const SOURCE = "export const sum = (a, b) => a + b;\n".repeat(150);
const stopwatch = fork(join(import.meta.dirname, "stopwatch.mjs"), { execArgv: [], env: {} });

async function install(build: string) {
  const box = scratch({ "src/a.ts": `// start\n${SOURCE}`, ".gitignore": ".env\n" });
  const { root: cwd, env } = box;
  box.write({ ".env": "DATABASE_PASSWORD=q8Zr2LmX0vTn5Kd\n" });
  const vanta = (...args: string[]) => run(process.execPath, [join(build, "dist/vanta.cjs"), ...args], { cwd, env });
  await vanta("install", "claude", "--yes");
  configure(box, { waitSeconds: 1 });
  const { hooks } = JSON.parse(readFileSync(join(box.home, ".claude/settings.json"), "utf8"));
  let calls = 0;

  /** Milliseconds, for the hook that this build has installed for the event. */
  async function fire(event: string, call: Call, more: object): Promise<number> {
    const { matcher = "", hooks: [hook] = [] } = hooks[event]?.[0] ?? {};
    if (!hook || !new RegExp(matcher === "*" ? "" : matcher).test(call[0])) return 0;
    const input = JSON.stringify({
      ...claude.payload(event, { session: "bench", cwd }, call),
      permission_mode: "default",
      ...more,
    });
    const [program, ...args] = hook.args ? [hook.command, ...hook.args] : ["/bin/sh", "-c", hook.command];
    stopwatch.send({ program, args, input, env, cwd });
    const [{ ms, status, stderr }] = await once(stopwatch, "message");
    if (status !== 0 && !stderr.includes("Vanta blocked")) throw new Error(`the hook failed: ${stderr}`);
    return ms;
  }
  async function use(call: Call, result: object): Promise<number> {
    const id = { tool_use_id: `call-${calls++}` };
    return (await fire("PreToolUse", call, id)) + (await fire("PostToolUse", call, { ...id, tool_response: result }));
  }
  return { box, use, stop: () => vanta("stop"), commands: traffic(box), file: join(cwd, "src/a.ts") };
}

type Installation = Awaited<ReturnType<typeof install>>;
const ours = await install(checkout);
const other = baseline === undefined ? undefined : await install(baseline);

async function measure(title: string, rounds: number, work: (at: Installation, round: number) => Promise<number>) {
  const ms = await takeTurns(rounds, {
    ours: (round) => work(ours, round),
    other: async (round) => (other ? work(other, round) : 0),
  });
  compare(title, [ms.ours, ms.other], "ms", false);
}

const OUTPUT = { stdout: "ok\n".repeat(100), stderr: "" };
try {
  await measure("the first call, which starts the kernel", 9, async ({ stop, use }) => {
    await stop();
    return use(claude.shell("ls src"), OUTPUT);
  });
  await measure("Read of 5 KB", 101, ({ use, file }) => use(claude.read(file), { file: { content: SOURCE } }));
  await measure("Edit of the same", 101, ({ use, file }, round) =>
    use(claude.edit(file, "// start", `// ${round}`), {}),
  );
  await measure("Bash, a real command", 201, ({ use, commands }, round) =>
    use(claude.shell(commands[(round * 7919) % commands.length] ?? ""), OUTPUT),
  );
} finally {
  stopwatch.kill();
  for (const each of other ? [ours, other] : [ours]) {
    await each.stop();
    await each.box.remove();
  }
}
