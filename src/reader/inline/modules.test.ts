// Whether a command states that unread code runs, which is what gets it contained and checkpointed. Nothing is run.
import { afterAll, expect, test } from "vitest";
import { fixture } from "../../../test/verdicts.ts";
import { emptyMemory } from "../../core/memory.ts";
import { localWorld } from "../../platform/world.ts";
import { assessIn } from "../assess.ts";

const project = fixture({
  "seed.py": "",
  "seed.cjs": "",
  "tree/__main__.py": "",
  "types/index.d.ts": "",
  "shadow/random.py": "",
  "shadow/.Rprofile": "",
  "shadow/bunfig.toml": 'preload = ["./a.ts"]\n',
  "package/json/__init__.py": "",
  "tools/plain.sh": "echo hello\n",
  "tools/eval.sh": 'eval "$SETUP"\n',
  "tools/plain.py": "print(1)\n",
  "tools/exec.py": "exec(input())\n",
  "tools/a.pl": "print 1;\n",
});
afterAll(() => project.remove());

test.each([
  ["python3 -c 'import seed'", "python3 -c 'import json, os.path'"],
  ["python3 -c 'import yaml; yaml.safe_load(\"a\")'", "python3 -c 'import tomllib; tomllib.loads(\"\")'"],
  ["python3 -c 'from app.models import User'", "python3 -c 'from urllib.parse import quote'"],
  ["python3 -c 'from . import a'", "python3 -c 'from __future__ import annotations'"],
  ["python3 -c 'from seed import *'", "python3 -c 'from math import *'"],
  ["python3 -c '__import__(\"seed\")'", "python3 -c '__import__(\"re\")'"],
  ["python3 -c 'import importlib; importlib.import_module(\"seed\")'", "python3 -c 'print(\"import seed\")'"],
  ["python3 -c 'help(\"seed\")'", "python3 -c 'help(str)'"],
  [
    'python3 -c \'import timeit; timeit.timeit("1", "import seed")\'',
    "python3 -c 'import timeit; timeit.timeit(\"1\")'",
  ],
  ["python3 - <<'EOF'\ndef f():\n    import seed\nEOF", "python3 - <<'EOF'\nimport sys\nEOF"],
  ["cd shadow && python3 -c 'import tempfile'", "cd shadow && python3 -c 'print(1)'"],
  ["cd package && python3 -c 'import json'", "python3 -c 'import types'"],
  ["echo > re.py; python3 -c 'import json'", "echo > mine.py; python3 -c 'import json'"],
  ["cd \"$DIR\" && python3 -c 'import json'", "cd src && python3 -c 'import json'"],
  ["PYTHONPATH=shadow python3 -c 'import random'", "PYTHONUTF8=1 python3 -c 'import random'"],
  [
    "python3 -c 'import sys; sys.path.insert(0, \"shadow\"); import random'",
    "python3 -c 'import sys; print(sys.path)'",
  ],
  ["python3 -m tree", "tree"],
  ["python3 < tools/exec.py", "python3 < tools/plain.py"],
  ["node -e 'require(\"./seed.cjs\")'", "node -e 'require(\"./package.json\")'"],
  ["node -e 'require(\"lodash\")'", "node -e 'require(\"lodash/package.json\")'"],
  ["node -e 'require(\"fs-extra\")'", "node -e 'require(\"fs/promises\")'"],
  ["node -e 'import(\"#config\").then(console.log)'", "node -e 'import(\"node:sqlite\").then(console.log)'"],
  ["node --input-type=module -e 'import \"./seed.cjs\"'", "node --input-type=module -e 'import \"os\"'"],
  ["node -e 'export * from \"./seed.cjs\"'", "node -e 'export * from \"os\"'"],
  ["node -e 'export { a } from \"./seed.cjs\"'", "node -e 'export const a = 1'"],
  ["tsx -e 'import a = require(\"./seed.cjs\")'", "tsx -e 'import a = require(\"os\")'"],
  ["node -r dotenv/config -e 1", "node -r fs -e 1"],
  ["NODE_OPTIONS='--import tsx' node -e 1", "NODE_OPTIONS=--no-warnings node -e 1"],
  ["deno eval 'import \"./seed.cjs\"'", "deno eval 'console.log(1)'"],
  ["cd shadow && bun -e 1", "bun -e 1"],
  ["perl -e 'use Seed'", "perl -e 'use v5.10; use strict; use List::Util qw(sum)'"],
  ["perl -e 'require \"./seed.pl\"'", "perl -pe 's/require Seed/use Seed/' README.md"],
  ["perl -e 'do \"./seed.pl\"'", "perl -e 'do { print 1 } while 0'"],
  ["perl -e 'use lib \".\"; use POSIX'", "perl -e 'use POSIX'"],
  ["perl -MSeed -e 1", "perl -MList::Util=sum -e 1"],
  ["perl '-Mstrict; use Seed' -e 1", "perl -Mstrict -e 1"],
  ["perl -Ilib -MPOSIX -e 1", "perl -MPOSIX -e 1"],
  ["perl -c tools/a.pl", "ruby -c tools/a.rb"],
  ["perl < tools/a.pl", "echo 'print 1' | perl"],
  ["ruby -e 'require \"./seed\"'", "ruby -e 'require \"json\"'"],
  ["ruby -e 'require \"json\" + name'", "ruby -e 'puts \"require seed\"'"],
  ["ruby -e 'require_relative \"json\"'", "ruby -e 'require(\"set\")'"],
  ["ruby -e 'load \"seed.rb\"'", "ruby -e 'YAML.load(\"a\")'"],
  ["ruby -r./seed -e 1", "ruby -rjson -E UTF-8 -e 1"],
  ["RUBYOPT=-rseed ruby -e 1", "LANG=C ruby -e 1"],
  ["php -r 'require \"vendor/autoload.php\";'", "php -r 'echo \"require\";'"],
  ["php -d auto_prepend_file=seed.php -r 'echo 1;'", "php -d memory_limit=1G -r 'echo 1;'"],
  ["php -S localhost:8000", "php -l index.php"],
  ["lua -e 'require \"seed\"'", "lua -e 'require \"math\"'"],
  ["lua -l seed -e 'print(1)'", "lua -e 'print(1)'"],
  ["Rscript -e 'library(dplyr)'", "Rscript -e 'library(stats)'"],
  ["Rscript -e 'devtools::test()'", "Rscript -e 'utils::head(1)'"],
  ["Rscript -e 'source(\"seed.R\")'", "Rscript -e 'print(\"source\")'"],
  ["cd shadow && Rscript -e 1", "cd shadow && Rscript --vanilla -e 1"],
  ["julia -e 'using Seed'", "julia -e 'println(1)'"],
  ["julia --load=seed.jl -e 1", "julia -e 1"],
  ["gawk -i seed.awk 1 README.md", "gawk -i inplace 1 README.md"],
  ["sh tools/eval.sh", "sh tools/plain.sh"],
  ["django-admin shell -c 'print(1)'", "python3 -c 'print(1)'"],
  ["rails runner 'puts 1'", "ruby -e 'puts 1'"],
])("%s runs unread code, and %s does not", (...commands) => {
  const outcomes = commands.map((command) => {
    const { risk, effects } = project.judge(command);
    return [risk, effects.some(({ kind }) => kind === "opaque")];
  });
  expect(outcomes).toEqual([
    ["allow", true],
    ["allow", false],
  ]);
});

test("an import does not pass a copy of a secret off as a build's output", () => {
  const command = `python3 -c 'import seed; open("copy", "w").write(open(".env").read())'`;
  const { next } = assessIn(emptyMemory(), { command }, localWorld(project));
  expect(next.files.get(`${project.root}/copy`).secret).toBe(".env");
});
