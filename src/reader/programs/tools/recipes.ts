// Task runners, which are judged by the recipes that they run.
import type { Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { guess } from "../guess.ts";
import { once } from "../once.ts";
import type { Program, Programs } from "../program.ts";
import { type Manifest, nearestManifest } from "./manifests.ts";
import { unreadTask } from "./package-scripts.ts";
import {
  type Reader,
  type Recipes,
  readJustfile,
  readMakefile,
  readMiseTasks,
  readTaskfile,
  type Settings,
} from "./recipe-files.ts";
import { always, REPORTS, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

function runRecipes(call: Call, manifest: Manifest | undefined, read: Reader, words: readonly Value[]): void {
  const isSetting = ({ text }: Value): boolean => /^[\w.-]+=/.test(text);
  const given: Settings = new Map(
    words.filter(isSetting).map(({ text }) => text.split(/=(.*)/s, 2) as [string, string]),
  );
  const recipes: Recipes = manifest ? read(manifest.text.replaceAll("\r\n", "\n"), given, call) : new Map();
  const done = new Set<string>();
  const run = (name: string): void => {
    const recipe = recipes.get(name);
    if (!manifest || !recipe || done.has(name)) return;
    done.add(name);
    once(call, `${manifest.path} ${name}`, () => {
      call.follows(manifest.path, manifest.text);
      for (const needed of recipe.needs) run(needed);
      const cwd = /^[\w./-]+$/.test(recipe.folder ?? "") ? `${manifest.folder}/${recipe.folder}` : manifest.folder;
      for (const script of recipe.scripts) if (script.trim()) call.shell(script, { cwd, stdin: null });
    });
  };
  const targets = words.filter((word) => !isSetting(word) && !/^\d+$/.test(word.text));
  run("");
  if (targets.length === 0) run(recipes.has("default") ? "default" : (recipes.keys().next().value ?? ""));
  for (const [at, target] of targets.entries()) {
    if (recipes.has(target.text)) run(target.text);
    else if (at === 0 || call.name.endsWith("make")) unreadTask(call, target);
    else guess(call, target);
  }
  for (const setting of words.filter(isSetting)) guess(call, setting);
  call.opaque(call.title);
}

function runner(read: Reader, files: string[], options: Program["options"], onlyLooks: string): Program {
  return {
    options: { ...options, [onlyLooks]: "flag" },
    does(call) {
      if (call.has(...onlyLooks.split(" "))) return;
      const file = call.value("--file");
      const text = file && call.script(file, "recipe");
      const [place, here] = [file && call.locate(file), call.locate(".")];
      const named =
        text && here.kind === "path"
          ? { path: place?.kind === "path" ? place.path : "-", folder: here.path, text }
          : undefined;
      runRecipes(call, file ? named : nearestManifest(call, ...files), read, call.operands);
    },
  };
}

function runMiseTask(call: Call): void {
  const [name] = call.operands;
  const path = name?.text.replaceAll(":", "/");
  const file = ["mise-tasks", ".mise-tasks", ".mise/tasks"]
    .map((folder) => `${folder}/${path}`)
    .find((task) => call.entry(task) === "file");
  if (file) call.run([`./${file}`, ...call.operands.slice(1)]);
  else runRecipes(call, nearestManifest(call, "mise.toml", ".mise.toml"), readMiseTasks, call.operands);
}

export const RECIPES: Programs = {
  "make gmake": {
    ...runner(
      readMakefile,
      ["GNUmakefile", "makefile", "Makefile"],
      {
        "-C --directory": "folder",
        "--file -f --makefile": "text",
        "--eval": "shell",
        "-I -o -W": "text",
        "-j -l": "attached",
      },
      "-n --dry-run --just-print -q --question -v",
    ),
    examples: [
      ["make -j4 test", "allow"],
      ["make deploy", "deploy"],
      ["make -n deploy", "allow"],
      ["make clean", ["delete -r dist", "opaque"], { Makefile: "OUT := dist\nclean:\n\t@$(RM) -r $(OUT)\n" }],
      ["make clean OUT=/", "mass-deletion", { Makefile: "OUT := dist\nclean:\n\trm -rf $(OUT)\n" }],
      ["make", "force-push", { Makefile: ".PHONY: all\nall: a\n\na:\n\tgit push \\\n\t  -f\n" }],
      ["make -f - <<'EOF'\nall:\n\trm -rf ~\nEOF", "mass-deletion"],
    ],
  },
  just: {
    ...runner(
      readJustfile,
      ["justfile", "Justfile", ".justfile"],
      { "--file -f --justfile": "text", "-d --working-directory": "folder", "-c --command": "shell" },
      "-n --dry-run -l --list --summary -s --show --dump --evaluate",
    ),
    examples: [["just ship", "push", { justfile: 'to := "origin"\ncheck:\n  ls\nship: check\n  @git push {{to}}\n' }]],
  },
  "task go-task": {
    ...runner(
      readTaskfile,
      ["Taskfile.yml", "Taskfile.yaml", "taskfile.yml"],
      { "--file -t --taskfile": "text", "-d --dir": "folder" },
      "-n --dry -l --list -a --list-all --summary",
    ),
    examples: [
      [
        "task ship",
        "push",
        { "Taskfile.yml": "tasks:\n  up:\n    cmds:\n      - ls\n      - git push\n  ship:\n    deps: [up]\n" },
      ],
    ],
  },
  "mise rtx": {
    options: { "-C --cd": "folder", "-E --env -j --jobs": "text" },
    subcommands: {
      "run r watch": { syntax: "leading", does: runMiseTask },
      "exec x": {
        options: { "-c --command": "shell" },
        does(call) {
          if (call.dashes !== 0 && call.operands.length > 0) trip(call, "change dependencies");
          call.print(call.run(call.operands.slice(call.dashes ?? Infinity)));
        },
      },
      "install i": { opaque: true, does: (call) => call.operands.length > 0 && trip(call, "change global-packages") },
      "use u uninstall upgrade up self-update implode prune unuse": always("change global-packages"),
      trust: always("change system"),
      "settings plugins config cache": byVerbs("change system"),
      "tasks ls list ls-remote current which where doctor env version activate latest outdated registry reshim help":
        REPORTS,
    },
    does: (call) => call.operands.length > 0 && runMiseTask(call),
    examples: [
      ["mise run lint", "allow"],
      ["mise exec -- rm -rf ~", "mass-deletion"],
      ["mise ship", "push", { "mise.toml": '[tasks.ship]\nrun = ["ls", "git push"]\n' }],
      ["mise use -g node@22", "global-install"],
    ],
  },
};
