// What rules, preference signals and hooks add to a decision.
import { decideOn } from "../src/core/permissions/decide.ts";
import { serve } from "../test/kernel.ts";
import { policyFiles, subjectOf } from "../test/policy.ts";
import { scratch, writeTree } from "../test/scratch.ts";
import { rulesOf, signalsOf } from "./history.ts";
import { interleave, report, time, traffic } from "./measure.ts";

const boxes = { plain: scratch(), loaded: scratch() };
try {
  const box = boxes.plain;
  const commands = traffic(box).slice(0, 2000);
  const subjects = commands.map((command) => subjectOf(box, command));
  const large = { "permissions.tsv": rulesOf(1000), "preferences.jsonl": signalsOf(100_000) };
  const policies = {
    none: policyFiles(box).policy,
    large: policyFiles(box, large).policy,
    tenfold: policyFiles(box, { "permissions.tsv": rulesOf(10_000) }).policy,
  };
  report("first reading of 1,000 rules and 100,000 signals", await time(policies.large), "ms");
  report("first reading of 10,000 rules", await time(policies.tenfold), "ms");

  // Each decision looks at the files, as the gate's does.
  const decideAll = (name: keyof typeof policies) => (): void => {
    for (const subject of subjects) decideOn(policies[name](), subject, "auto");
  };
  const total = await interleave(7, {
    none: decideAll("none"),
    large: decideAll("large"),
    tenfold: decideAll("tenfold"),
  });
  const each = (ms: number): number => ms / subjects.length;
  report("a decision with no policy, mean", each(total.none), "ms");
  report("added by 1,000 rules and 100,000 signals, mean", each(total.large - total.none), "ms", { atMost: 0.1 });
  report("added by 10,000 rules, mean", each(total.tenfold - total.none), "ms");

  const [plain, loaded] = [await serve(boxes.plain), await serve(boxes.loaded)];
  writeTree(boxes.loaded.vantaHome, large);
  const gate =
    (kernel: typeof plain, { root }: typeof box) =>
    (round: number) =>
      kernel.agent.gate({ command: commands[round]?.replaceAll(box.root, root) ?? "" }, { mode: "auto", queue: false });
  const both = { plain: gate(plain, boxes.plain), loaded: gate(loaded, boxes.loaded) };
  const http = await interleave(1000, both);
  report("POST /api/gate with no policy, median", http.plain, "ms");
  report("POST /api/gate with 1,000 rules and 100,000 signals, median", http.loaded, "ms");

  writeTree(boxes.plain.vantaHome, { "hooks.json": '{"PreToolUse": [{"command": "true"}]}' });
  const rest = await interleave(15, {
    hook: () => plain.agent.gate({ command: "ls" }),
    list: () => boxes.loaded.vanta(["permissions", "list"]),
  });
  report("POST /api/gate with a PreToolUse hook, median", rest.hook, "ms");
  report("vanta permissions list with 1,000 rules and 100,000 signals, median", rest.list, "ms");
} finally {
  for (const box of Object.values(boxes)) await box.remove();
}
