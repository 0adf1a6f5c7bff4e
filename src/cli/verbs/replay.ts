import { selectorIn } from "../../commands/rule-words.ts";
import { plural } from "../../commands/wording.ts";
import { VantaError } from "../../platform/errors.ts";
import { findHomes } from "../../platform/home.ts";
import { findRoot } from "../../platform/project.ts";
import { daysAgo, type Progress, replay } from "../../replay/replay.ts";
import { describeReplay } from "../../replay/text.ts";
import { requestedMode } from "../../settings/mode.ts";
import { jsonLine, print } from "../output.ts";
import { parseFlags, splitText } from "../verb.ts";

const MAX_RULES = 20;

export const help = `vanta replay [PATH…] [--here] [--days N] [--log] [--top N] [--permission-mode MODE] [--json] [--allow RULE…]

Judges past sessions with today's policy: what each mode and preset would have allowed, asked and blocked, the
prompts per hour and by cause, the riskiest actions, and the few rules that would spare most prompts.
Needs no kernel, runs nothing and writes nothing.

A PATH is a Claude Code or Codex transcript, a Vanta log, or a folder to search for them. With none, it reads
~/.claude/projects, ~/.codex/sessions, ~/.codex/archived_sessions and the log of every project.

  --here                   only the sessions of this project
  --days N                 only the last N days
  --log                    only Vanta's own logs
  --top N                  list up to N actions and N rules (at most ${MAX_RULES}), in place of 10 and 5
  --permission-mode MODE   default or auto: the mode to propose rules for, in place of your own
  --json                   one JSON object
  --allow RULE…            try this rule in place of proposing any; last, and as for vanta permissions allow`;

/** A terminal gets one line that is drawn again and again; a file gets a line now and then. */
function progressLine(): { show(progress: Progress): void; clear(): void } {
  const { stderr } = process;
  const erase = stderr.isTTY ? "\r\x1b[K" : "";
  let due = 0;
  return {
    show({ bytes, totalBytes, totalFiles, actions }) {
      if (performance.now() < due) return;
      const percent = due === 0 ? 0 : Math.min(100, Math.floor((100 * bytes) / (totalBytes || 1)));
      due = performance.now() + (erase ? 100 : 2000);
      const size = `${plural(totalFiles, "file")}, ${(totalBytes / 1e6).toFixed(1)} MB`;
      stderr.write(`${erase}Reading ${size}: ${percent}%, ${plural(actions, "action")}${erase ? "" : "\n"}`);
    },
    clear: () => void stderr.write(erase),
  };
}

export async function run(args: string[]): Promise<undefined> {
  const ruleAt = args.includes("--allow") ? args.indexOf("--allow") : args.length;
  const { flags, words } = splitText(args.slice(ruleAt + 1), ["--json"]);
  const { values, positionals: paths } = parseFlags([...flags, ...args.slice(0, ruleAt)], {
    here: { type: "boolean" },
    days: { type: "string" },
    log: { type: "boolean" },
    top: { type: "string" },
    "permission-mode": { type: "string" },
    json: { type: "boolean" },
  });
  if (!/^[1-9]\d{0,2}$/.test(values.top ?? "1")) throw new VantaError("invalid", "--top takes a number from 1 to 999");
  if (!/^[1-9]\d{0,3}$/.test(values.days ?? "1"))
    throw new VantaError("invalid", "--days takes a number from 1 to 9999");
  if (values.log && paths.length > 0) throw new VantaError("invalid", "give --log or paths, not both");
  const { env } = process;
  const root = findRoot(process.cwd(), env);
  const progress = progressLine();
  const report = await replay({
    homes: findHomes(),
    env,
    root,
    paths,
    onlyLog: values.log,
    onlyHere: values.here,
    since: values.days === undefined ? undefined : daysAgo(Number(values.days)),
    mode: requestedMode(values["permission-mode"], env),
    rule: ruleAt < args.length ? { action: "allow", ...selectorIn(words, root) } : undefined,
    limits: { riskiest: Number(values.top ?? 10), rules: Math.min(Number(values.top ?? 5), MAX_RULES) },
    onProgress: progress.show,
  }).finally(progress.clear);
  print(values.json ? jsonLine(report) : describeReplay(report));
}
