// How long a verdict takes, in process and as a whole command, beside cc-safety-net. No command is ever run.
// With VANTA_BASELINE set to the folder of another build of Vanta, that one takes its turns too.
import { spawnSync } from "node:child_process";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { checkCommand } from "cc-safety-net/api";
import { checkout } from "../test/scratch.ts";
import { fixture } from "../test/verdicts.ts";
import { baseline, compare, interleave, median, quantile, report, sortByGit, time, traffic } from "./measure.ts";

const project = fixture();
const { root, env } = project;
Object.assign(process.env, env);

type Library = typeof import("../src/index.ts");
type Judge = (command: string) => unknown;

/** Each `copy` is compiled and optimised on its own, as in a fresh process. */
const libraryOf = (build: string, copy = ""): Promise<Library> =>
  import(`${pathToFileURL(join(build, "dist/index.js"))}?${copy}`);
const cliOf = (build: string): string => join(build, "dist/vanta.cjs");
const judgeOf =
  ({ assess }: Library): Judge =>
  (command) =>
    assess({ command }, { root });

/** Microseconds for each command. The judges take slices in turn, so that a busy machine slows all alike. */
function pass(judges: Judge[], commands: string[], slice = 200): number[][] {
  const runs = judges.map((judge) => ({ judge, times: [] as number[] }));
  for (let start = 0; start < commands.length; start += slice) {
    for (const { judge, times } of (start / slice) % 2 === 0 ? runs : runs.toReversed()) {
      for (const command of commands.slice(start, start + slice)) {
        const began = performance.now();
        judge(command);
        times.push((performance.now() - began) * 1000);
      }
    }
  }
  return runs.map(({ times }) => times);
}

const mean = (times: number[]): number => times.reduce((sum, each) => sum + each, 0) / times.length;

const [quick, withGit] = sortByGit(traffic(project), judgeOf(await libraryOf(checkout, "sorting")));
const library = await libraryOf(checkout);
const ours = judgeOf(library);
const builds = baseline === undefined ? [ours] : [ours, judgeOf(await libraryOf(baseline))];

// Nobody keeps verdicts. Later passes are quicker because V8 has optimised the code, as it has in a resident kernel.
const [first = [], ...later] = Array.from({ length: 11 }, () => pass(builds, quick));
/** Each command's median over the last passes, which leaves out the times when another process had the CPU. */
const warm = builds.map((_, build) =>
  quick.map((_, at) => median(later.slice(-5).map((times) => times[build]?.[at] ?? Number.NaN))),
);
const slowest = (times: number[]): number => quantile(times, 0.99);
compare(`assess() on ${quick.length} real commands that start no git, mean`, warm.map(mean), "µs");
compare("  median", warm.map(median), "µs");
compare("  99th percentile", warm.map(slowest), "µs", false);
compare("  mean of the first pass", first.map(mean), "µs");

const rival: Judge = (command) => checkCommand({ command, cwd: root });
const [own = [], rivals = []] = pass([ours, rival], quick, 1000);
report("cc-safety-net checkCommand() on the same, mean", mean(rivals), "µs");
report("  Vanta is faster by, in the mean", mean(rivals) / mean(own), "times", { atLeast: 20 });
report("  in the median", median(rivals) / median(own), "times", { atLeast: 20 });

const slow = pass([rival, ...builds], withGit).map(mean);
compare(`assess() on the ${withGit.length} that start git, mean`, slow.slice(1), "µs", false);
report("cc-safety-net checkCommand() on the same, mean", slow[0] ?? Number.NaN, "µs");

function start(args: string[], input: string, exits: number[]): void {
  const { status, stderr } = spawnSync(process.execPath, args, { cwd: root, env, input, maxBuffer: 1 << 30 });
  if (!exits.includes(status ?? -1)) throw new Error(`${args[0]} failed: ${stderr}`);
}

const lines = quick.map((command) => `${JSON.stringify({ command })}\n`).join("");
const batch = await interleave(5, {
  ours: () => start([cliOf(checkout), "assess", "--batch"], lines, [0]),
  other: () => baseline && start([cliOf(baseline), "assess", "--batch"], lines, [0]),
});
compare("vanta assess --batch on those that start no git", [batch.ours, batch.other], "ms");

const rivalHook = join(checkout, "node_modules/cc-safety-net/dist/bin/cc-safety-net.js");
const commandOf = (round: number): string => quick[round * 50] ?? "";
const whole = await interleave(41, {
  node: () => start(["-e", "0"], "", [0]),
  ours: (round) => start([cliOf(checkout), "assess", "--", commandOf(round)], "", [0, 2, 3]),
  other: (round) => baseline && start([cliOf(baseline), "assess", "--", commandOf(round)], "", [0, 2, 3]),
  theirs(round) {
    const payload = {
      hook_event_name: "PreToolUse",
      tool_name: "Bash",
      cwd: root,
      tool_input: { command: commandOf(round) },
    };
    start([rivalHook, "hook", "--claude-code"], JSON.stringify(payload), [0]);
  },
});
report("an empty Node process", whole.node, "ms");
report("cc-safety-net's hook, whole process", whole.theirs, "ms");
compare("vanta assess, whole process", [whole.ours, whole.other], "ms");
report("    as a share of cc-safety-net's", (100 * whole.ours) / whole.theirs, "%", { atMost: 100 });

const filled = (piece: string): string => piece.repeat(Math.floor(((1 << 20) - 100) / piece.length));
const LARGE = {
  "a heredoc": `cat > notes.md <<'E'\n${filled("Some text.\n")}E`,
  commands: filled("ls src; "),
  "unclosed substitutions": filled("$("),
  "one command's words": `rm ${filled("a/b ")}`,
  sentences: filled("tidy the code, then "),
};
for (const [name, text] of Object.entries(LARGE)) {
  report(`1 MiB of ${name}`, await time(() => library.assess(text, { root })), "ms", { atMost: 1000 });
}
await project.remove();
