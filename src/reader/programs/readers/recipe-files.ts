// The files of make, just, task and mise, as far as their text is plain. What they compute is left unknown.
import { posix } from "node:path";
import { parse as parseToml } from "smol-toml";
import type { Call } from "../call.ts";

interface Recipe {
  needs: string[];
  /** Each runs in a shell of its own. */
  scripts: string[];
  folder?: string;
}

export type Recipes = Map<string, Recipe>;
export type RecipeVariables = Map<string, string>;
/** `folder` is where the recipes run. */
export type RecipeParser = (text: string, given: RecipeVariables, call: Call, folder: string) => Recipes;

const MAX_EXPANSIONS = 6;
/** Stands for text that the runner computes, in a form that a shell's parser accepts anywhere. */
const COMPUTED = "${computed}";

function expand(text: string, reference: RegExp, settings: RecipeVariables, call: Call, depth = 0): string {
  call.analysis.spend(1 + (text.length >> 6));
  return text.replace(reference, (whole, name: string | undefined) => {
    if (whole === "$$") return "$";
    const value = depth < MAX_EXPANSIONS ? settings.get(name ?? "") : undefined;
    return value === undefined ? COMPUTED : expand(value, reference, settings, call, depth + 1);
  });
}

const wordsOf = (text = ""): string[] => text.split(/\s+/).filter(Boolean);
const joinContinued = (text: string): string => text.replace(/\\\n[ \t]*/g, " ");
/** Recipes are expanded only when they run. */
const lazily = (needs: () => string[], scripts: () => string[]): Recipe => ({
  get needs() {
    return needs();
  },
  get scripts() {
    return scripts();
  },
});

/** A makefile with the files that it includes by name, each once. */
function withIncludes(source: string, call: Call, folder: string, seen = new Set<string>()): string {
  return joinContinued(source).replace(/^ *(?:-|s)?include +([^#\n]*)/gm, (_, names: string) =>
    wordsOf(names)
      // The compiler's lists of dependencies, and a project's `.env`, hold no recipes.
      .filter((name) => /^[\w./-]+$/.test(name) && !/\.d$|\.env\b/.test(name))
      .map((name) => {
        const path = posix.resolve(folder, name);
        if (seen.has(path)) return "";
        seen.add(path);
        call.analysis.spend(5);
        return withIncludes(call.peek(path)?.replaceAll("\r\n", "\n") ?? "", call, folder, seen);
      })
      .join("\n"),
  );
}

export const readMakefile: RecipeParser = (source, given, call, folder) => {
  const text = withIncludes(source, call, folder);
  const settings: RecipeVariables = new Map([
    ["MAKE", "make"],
    ["RM", "rm -f"],
    ["CC", "cc"],
    ["CXX", "c++"],
    ["HOME", "$$HOME"],
    ["CURDIR", "$$PWD"],
    ["PWD", "$$PWD"],
  ]);
  for (const [, name = "", adds, value = ""] of text.matchAll(
    /^(?:export +)?([\w.-]+) *(?:(\+)|[:?]*)= *([^#\n]*)/gm,
  )) {
    settings.set(name, adds ? `${settings.get(name) ?? ""} ${value}` : value.trim());
  }
  for (const entry of given) settings.set(...entry);
  const expanded = (line: string): string =>
    expand(line, /\$(?:[({]([\w.-]+)[)}]|\((?:[^()]|\([^()]*\))*\)|.)/g, settings, call);
  const recipes: Recipes = new Map();
  // Targets, what they need, a command after a semicolon, and the lines below as far as the next rule.
  const rule =
    /^([^\s#:=][^\n#:=]*)::?(?![:=])([^\n;#]*)(?:;(.*)|.*)((?:\n(?:\t.*|#.*|(?:if|else|endif).*|(?=\n)))*)/gm;
  for (const [, targets, needs = "", inline = "", body = ""] of text.matchAll(rule)) {
    const lines = (): string[] =>
      [inline, ...body.split("\n").filter((line) => line[0] === "\t")].map((line) =>
        expanded(line).replace(/^[\s@+-]+/, ""),
      );
    for (const target of wordsOf(targets).filter((name) => name[0] !== ".")) {
      const earlier = recipes.get(target);
      recipes.set(
        target,
        lazily(
          () => [...(earlier?.needs ?? []), ...wordsOf(expanded(needs))],
          () => [...(earlier?.scripts ?? []), ...lines()],
        ),
      );
    }
  }
  // `$(shell …)` in a setting runs whichever target is made.
  const computed = [...text.matchAll(/^[^\t#\n]*\$\(shell ((?:[^()\n]|\([^()\n]*\))*)\)/gm)].map(([, command = ""]) =>
    expanded(command),
  );
  return recipes.set("", { needs: [], scripts: computed });
};

export const readJustfile: RecipeParser = (source, given, call) => {
  const text = joinContinued(source);
  const settings: RecipeVariables = new Map(
    [...text.matchAll(/^(?:export )?([\w-]+) *:= *(["'])(.*)\2 *$/gm)].map(([, name = "", , value = ""]) => [
      name,
      value,
    ]),
  );
  for (const entry of given) settings.set(...entry);
  const recipes: Recipes = new Map();
  // A name and its parameters, what it needs, and the indented lines below.
  for (const [, name = "", needs, body = ""] of text.matchAll(
    /^@?([\w-]+)(?: [^\n:]*)?:(?!=)([^\n#]*).*((?:\n(?:[ \t].*|(?=\n)))*)/gm,
  )) {
    const scripts = (): string[] => {
      const lines = expand(body, /\{\{ *(?:([\w-]+) *\}\}|.*?\}\})/g, settings, call).trim();
      if (lines.startsWith("#!")) return /^.*sh\b/.test(lines) ? [lines] : [];
      return lines.split("\n").map((line) => line.replace(/^[\s@-]+/, ""));
    };
    recipes.set(
      name,
      lazily(() => needs?.match(/[\w-]+/g) ?? [], scripts),
    );
  }
  for (const [, alias = "", name = ""] of text.matchAll(/^alias ([\w-]+) *:= *([\w-]+)/gm))
    recipes.set(alias, { needs: [name], scripts: [] });
  return recipes;
};

const unquoted = (text: string): string => text.trim().replace(/^(["'])(.*)\1$/s, "$2");

/** Reads the usual layout of a Taskfile: tasks at one indent, each with a list under `cmds`. */
export const readTaskfile: RecipeParser = (text) => {
  const tasks = /^tasks:.*\n((?:[ #].*\n?|\n)*)/m.exec(text)?.[1] ?? "";
  const indent = /^ +(?=[^\s#])/m.exec(tasks)?.[0] ?? "  ";
  const recipes: Recipes = new Map();
  for (const task of tasks.split(new RegExp(`^${indent}(?=[^\\s#])`, "m"))) {
    const [, name = "", inline = ""] = /^(\S+):(.*)/.exec(task) ?? [];
    const section = (key: string): string[] => {
      const [, , first = "", rest = ""] =
        new RegExp(`^( +)${key}:(.*)((?:\\n(?:\\1[ -].*|(?=\\n)))*)`, "m").exec(task) ?? [];
      const items =
        first.trim()[0] === "[" ? first.replace(/[[\]]/g, "").split(",") : `${first}${rest}`.split(/^ +- /m);
      return items.map((item) =>
        unquoted(item.replace(/^\s*(?:cmd:)?\s*(?:[|>]-?\n)?/, "")).replace(/\{\{.*?\}\}/g, COMPUTED),
      );
    };
    const steps = [unquoted(inline), ...section("cmds?")];
    const called = [...section("deps"), ...steps.filter((step) => step.startsWith("task:"))];
    recipes.set(unquoted(name), {
      needs: called.map((step) => wordsOf(step.replace(/^task:/, ""))[0] ?? ""),
      scripts: steps.filter((step) => !/^\w+:\s/.test(step)),
      folder: section("dir")[0] || undefined,
    });
  }
  return recipes;
};

const stringsIn = (value: unknown): string[] => [value].flat().filter((item) => typeof item === "string");

export const readMiseTasks: RecipeParser = (text) => {
  const recipes: Recipes = new Map();
  try {
    for (const [name, task] of Object.entries(parseToml(text).tasks ?? {})) {
      const scripts = stringsIn(task.run ?? task).filter((script) => !/^\s*#!(?!.*sh\b)/.test(script));
      const recipe = {
        needs: stringsIn(task.depends),
        scripts: scripts.map((script) => script.replace(/\{\{.*?\}\}/g, COMPUTED)),
        folder: stringsIn(task.dir)[0],
      };
      for (const title of [name, ...stringsIn(task.alias)]) recipes.set(title, recipe);
    }
  } catch {
    // mise refuses a broken file too, and runs nothing.
  }
  return recipes;
};
