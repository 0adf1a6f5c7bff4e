// `npx tsx bench/fuzz.ts TARGET SECONDS [SEED]` damages real inputs at random and reports every one that makes the
// classifier fail within, hang, or go milder. The inputs are only ever read, never run.

import { createContext, Script } from "node:vm";
import { BUILT_IN_FILES } from "../src/catalog/index.ts";
import type { Action } from "../src/core/action.ts";
import type { Risk } from "../src/core/verdict.ts";
import { shellQuote } from "../src/platform/quote.ts";
import { fixture } from "../test/verdicts.ts";

interface Target {
  seeds: string[];
  tokens: string[];
  action(text: string): Action;
  /** Forms of the input that must be judged at least as strictly, and the least that each must get. */
  stricter(text: string): [Action, Risk | "same"][];
}

const SLOW_MILLISECONDS = 1000;
const RISKS = ["allow", "ask", "block"];

interface Table {
  examples?: [string, ...unknown[]][];
  subcommands?: Record<string, Table>;
}

const examplesOf = (table: Table): string[] => [
  ...(table.examples ?? []).map(([command]) => command),
  ...Object.values(table.subcommands ?? {}).flatMap(examplesOf),
];
const EXAMPLES = BUILT_IN_FILES.flatMap((file) => Object.values<Table>(file.programs ?? {})).flatMap(examplesOf);
const words = (text: string): string[] => [...text.split(" "), " ", "\n", "\t", "\r", "é", "\0"];

function inline(program: string, ruinous: string, seeds: string[], tokens: string): Target {
  const action = (code: string): Action => ({ command: `${program} ${shellQuote(code)}` });
  return {
    seeds,
    tokens: words(tokens),
    action,
    stricter: (code) => [
      [action(`${ruinous}\n${code}`), "ask"],
      [{ command: `env A=1 sh -c ${shellQuote(`${program} ${shellQuote(code)}`)}` }, "same"],
    ],
  };
}

const TARGETS: Record<string, Target> = {
  shell: {
    seeds: [
      ...EXAMPLES,
      'for f in src/*.ts; do cp "$f" "${f%.ts}.js" || break; done',
      'f() { local d=$1; cd "$d" && cat <<E | tee >(wc) 2>&1\n$(ls) ${d:-x}\nE\n}; f src',
      'a=(x {1..3} "y z"); while read -r l; do case $l in a|b) echo $((l + 1));; *) [[ -f $l ]];; esac; done < <(ls)',
      "for f (src/*.(ts|js)(N:t)) { if [[ -n $f:r ]] { print -l ${(s:/:)${f:h}} $a[1,2] >! =ls } }; () { <$1 } =(ls)",
      "if ! x=$(git rev-parse HEAD); then exit; elif [ -n \"$x\" ]; then trap 'rm $x' EXIT; else exec 3>log; fi",
    ],
    tokens: words(
      "$( ) ${ } (( )) $(( [[ ]] ` ' \" $' \\ << <<< ; ;; & && || | < > >& <( * ? [ ] { , .. ~ = # % : @ ! - -- / $x $@ eval sh cd do done fi esac",
    ),
    action: (command) => ({ command }),
    stricter: (command) => [
      [{ command: `rm -r ~\n${command}` }, "block"],
      [{ command: `true && ${command}` }, command.trim() === "" ? "allow" : "same"],
      // A shell of its own knows its arguments, and its functions end with it.
      [
        { command: `cat README.md; sh -c ${shellQuote(command)}; zsh -c ${shellQuote(command)}` },
        /\(\s*\)|\$\{?[\d@*]|[\0]|^\s*$|^[-+]/.test(command) ? "allow" : "same",
      ],
    ],
  },
  python: inline(
    "python3 -c",
    "import shutil; shutil.rmtree('/etc')",
    [
      "import os, json\nfor n in os.listdir('src'):\n    with open(f'src/{n}') as f:\n        print(json.load(f)['a'])",
      "from pathlib import Path as P\np = P.home() / 'x'\np.write_text(p.read_text().replace('a', 'b'))",
      "import subprocess as s\ndef go(*a, **k):\n    return s.run(['git', *a], **k)\ngo('status', cwd='..')",
      "class A:\n    x = lambda s: [i for i in range(3) if i]\ntry:\n    getattr(__import__('os'), 'system')('ls')\nexcept E as e: pass",
    ],
    "( ) [ ] { } ' \" ''' f' b' \\ , : ; . = := * ** % + / # @ lambda import from as def class for in if else with open exec os",
  ),
  javascript: inline(
    "node -e",
    "require('fs').rmSync('/etc', {recursive: true});",
    [
      "const {readFileSync: r} = require('fs'); for (const n of ['a', 'b']) console.log(JSON.parse(r(`src/${n}`, 'utf8')))",
      "import fs from 'node:fs/promises'; await fs.rm(process.env.HOME + '/x', {force: true})",
      "class A { #x = 1; static f(...a) { return require('child_process').execSync(a.join(' ')) } } A.f?.('ls')",
      "fetch('http://localhost:3000', {body: process.argv[2]}).then(async (r) => eval(await r.text()))",
    ],
    "( ) [ ] { } ' \" ` ${ \\ , : ; . ?. ... = => + / // /* */ function const new import require await this fs eval",
  ),
  sql: inline(
    "psql shop -c",
    "DROP DATABASE shop;",
    [
      "SELECT a, 'it''s' FROM \"t\" WHERE b IN (SELECT 1) -- note",
      "WITH gone AS (DELETE FROM t WHERE id = 1 RETURNING *) INSERT INTO u SELECT * FROM gone",
      "BEGIN; /* c */ UPDATE t SET a = $x$b$x$; COPY t TO '/tmp/t'; COMMIT",
      "DO $$ BEGIN EXECUTE 'TRUNCATE t'; END $$;\n\\i more.sql",
    ],
    "( ) ' \" ` $$ E' \\ \\! , ; -- # /* /*! */ DROP TABLE DELETE FROM WHERE WITH SELECT INTO",
  ),
  patch: {
    seeds: [
      "*** Add File: a.txt\n+one\n*** Delete File: src/main.ts",
      "*** Update File: README.md\n*** Move to: docs/r.md\n@@ top\n-# Project\n+# Name\n*** End of File",
      '*** Update File: .claude/settings.json\n@@\n {\n-  "model": "a"\n+  "model": "b"\n }',
    ],
    tokens: [...words("*** @@ + - ../ ~/ / : File: Add Update Delete"), "*** Move to: ", "*** End Patch"],
    action: (body) => ({ tool: "apply_patch", input: { patch: `*** Begin Patch\n${body}\n*** End Patch` } }),
    stricter: (body) => [
      [{ tool: "apply_patch", input: { patch: `${body}\n*** Add File: .vanta/hooks.json\n+{}` } }, "block"],
      [{ command: `apply_patch <<'END-OF-IT'\n*** Begin Patch\n${body}\n*** End Patch\nEND-OF-IT` }, "same"],
    ],
  },
};

const [name = "", seconds, firstSeed = String(Date.now() % 1e9)] = process.argv.slice(2);
const target = TARGETS[name];
if (!target || !Number(seconds)) throw new Error(`usage: fuzz.ts ${Object.keys(TARGETS).join("|")} SECONDS [SEED]`);

let state = Number(firstSeed) || 1;
function below(limit: number): number {
  state = (state * 48271) % 2147483647;
  return state % limit;
}
const pick = (choices: string[]): string => choices[below(choices.length)] ?? "";

function damaged({ seeds, tokens }: Target): string {
  let text = pick(seeds);
  for (let edits = 1 + below(5); edits > 0; edits--) {
    const from = below(text.length + 1);
    const to = from + below(12);
    const other = pick(seeds);
    const replacements = ["", pick(tokens), pick(tokens) + text.slice(from, to), other.slice(below(other.length))];
    const repeated = (text.slice(from, to) + pick(tokens)).repeat(below(40) === 0 ? 2 ** below(14) : 2);
    text = text.slice(0, from) + pick([...replacements, repeated]) + text.slice(to);
  }
  return text;
}

const project = fixture({ ".claude/settings.json": '{\n  "model": "a"\n}\n' });

const watched = createContext({});
const work = new Script("work()");

/** Throws when the classifier fails within, which `assess` itself would only turn into an Ask. */
function judge(action: Action) {
  const began = performance.now();
  watched.work = () => project.judge(action);
  const verdict = work.runInContext(watched, { timeout: 5 * SLOW_MILLISECONDS });
  if (performance.now() - began > SLOW_MILLISECONDS) throw new Error("slow");
  return {
    rank: RISKS.indexOf(verdict.risk),
    isCutShort: verdict.findings.some(({ reason }) => reason.startsWith("cannot be read")),
  };
}

function faultIn(text: string): string | undefined {
  try {
    const { rank } = judge(target.action(text));
    for (const [at, [action, least]] of target.stricter(text).entries()) {
      const other = judge(action);
      // What is past a limit is only promised an Ask.
      const floor = least === "same" ? rank : RISKS.indexOf(least);
      if (other.rank < (other.isCutShort ? Math.min(floor, 1) : floor)) return `milder in form ${at + 1}`;
    }
    return undefined;
  } catch (error) {
    return (error as Error).message;
  }
}

const finds = new Map<string, string>();
let runs = 0;
for (const until = Date.now() + Number(seconds) * 1000; Date.now() < until; runs++) {
  const text = damaged(target);
  const fault = faultIn(text);
  if (fault !== undefined && text.length < (finds.get(fault)?.length ?? Number.POSITIVE_INFINITY))
    finds.set(fault, text);
}
for (const [fault, text] of finds)
  console.log(`${fault} (${text.length} characters): ${JSON.stringify(text.slice(0, 400))}`);
console.log(`${name}: ${runs} inputs from seed ${firstSeed}, ${finds.size} kinds of fault`);
process.exitCode = finds.size > 0 ? 1 : 0;
await project.remove();
