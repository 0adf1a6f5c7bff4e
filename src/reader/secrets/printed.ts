// Where a tool's result cannot be masked, printing a known secret must be asked about beforehand.

import type { Effect, RunEffect } from "../../core/effect.ts";
import { fieldsOf } from "../../core/phrase.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import { childOf, isBelow, nameOf } from "../../core/scope/paths.ts";
import { describeSecret, type Secret } from "../../secrets/secret.ts";
import { MAX_TEXT } from "../limits.ts";
import { programOf, runAt, type SecretReading } from "./reading.ts";

/** Commands that print settings with their values filled in, and the files that those come from. */
const PRINTS_FILES: [command: RegExp, files: RegExp][] = [
  [
    /^git (?:remote(?: -v| --verbose| show| get-url)|config (?:.* )?(?:-l|--list|list|--get-regexp|\S+\.url)\b)/,
    /\/\.git\/config$|\/\.gitconfig$/,
  ],
  [
    /^(?:docker|podman)(?:[ -]compose (?:.* )?(?:config|convert)\b(?!.* (?:-q|--quiet|--services|--no-interpolate))| (?:container )?inspect\b(?!.* (?:-f|--format)))/,
    /\/\.env$/,
  ],
  [/^claude mcp (?:list|get)\b/, /\/\.mcp\.json$|\/\.claude\.json$/],
  [/^codex mcp get\b/, /\/\.codex\/config\.toml$/],
];
const SEARCH = /^(?:[ef]?grep|ugrep|ack|rg|ag)$/;
const COPIES = /^(?:cp|mv|ln|install|tar|zip|rsync|wc|sha\d*sum|md5sum|shasum|cmp|stat|file|source|\.)$/;

interface Search {
  /** Null for one that is only known at run time. */
  patterns: (string | null | undefined)[];
  only: string[];
  except: string[];
  hidden: boolean;
}

function searchOf(run: RunEffect): Search | "no lines" | undefined {
  if (!SEARCH.test(programOf(run))) return undefined;
  const { words = [], options = [] } = run.command ?? {};
  const valuesOf = (name: RegExp): string[] =>
    options.flatMap((option) => (name.test(option.name) ? (option.value ?? []) : []));
  const has = (name: RegExp): boolean => options.some((option) => name.test(option.name));
  if (has(/^-[lLcq]$|^--(?:count|quiet|files)/)) return "no lines";
  const given = valuesOf(/^-e$/);
  const globs = valuesOf(/^-g$|^--include$/);
  return {
    patterns: has(/^-[vABCf]$/) ? [null] : given.length > 0 ? given : [words[1]],
    only: [...globs.filter((glob) => glob[0] !== "!"), ...valuesOf(/^-t$/).map((type) => `*.${type}`)],
    except: [...valuesOf(/^--exclude/), ...globs.filter((glob) => glob[0] === "!").map((glob) => glob.slice(1))],
    hidden: !/^(?:rg|ag)$/.test(programOf(run)) || has(/^--hidden$|^-[u.]$/),
  };
}

/** An agent's pattern is never compiled. A line may match when it has every plain word of one alternative. */
function mayMatch(line: string, pattern: string | null | undefined): boolean {
  if (typeof pattern !== "string") return true;
  return pattern.split(/\\?\|/).some((choice) => {
    const words =
      choice
        .slice(0, 500)
        .replace(/\\.|\[[^\]]*\]|\{[^}]*\}|.(?=[?*])/g, " ")
        .match(/\w{2,}/g) ?? [];
    return words.every((word) => line.toLowerCase().includes(word.toLowerCase()));
  });
}

function secretPrintedFrom(reading: SecretReading, path: string, search?: Search): Secret | undefined {
  const lines = reading.analysis.world.text(path, MAX_TEXT)?.split("\n") ?? [];
  const printed = search ? lines.filter((line) => search.patterns.some((pattern) => mayMatch(line, pattern))) : lines;
  return reading.secrets().find(printed.join("\n"))[0]?.secret;
}

function reaches(folder: string, path: string, { only, except, hidden }: Search): boolean {
  const names = path.slice(childOf(folder, "").length).split("/");
  if (!isBelow(path, folder) || (!hidden && names.some((name) => name[0] === "."))) return false;
  if (except.some((glob) => names.some((name) => matchesGlob(glob, name)))) return false;
  return only.length === 0 || only.some((glob) => glob.includes("{") || matchesGlob(nameOf(glob), nameOf(path)));
}

function printedBy(reading: SecretReading, effect: Effect, toolSearch: Search | undefined): Secret | undefined {
  const { analysis } = reading;
  const firstIn = (paths: string[], search?: Search): Secret | undefined =>
    paths.map((path) => secretPrintedFrom(reading, path, search)).find(Boolean);
  if (effect.kind === "run") {
    const files = PRINTS_FILES.find(([command]) => command.test(effect.argv.slice(0, 12).join(" ")))?.[1];
    return (
      files &&
      firstIn(
        reading
          .secrets()
          .filesWithValues()
          .filter((path) => files.test(path)),
      )
    );
  }
  if (effect.kind !== "read" || effect.how || effect.target.kind === "unknown") return undefined;
  const run = runAt(analysis, effect.by);
  const search = run ? searchOf(run) : toolSearch;
  if (search === "no lines" || (run && COPIES.test(programOf(run)))) return undefined;
  const { path } = effect.target;
  const sources = reading.secrets().filesWithValues();
  // A secret file's own name has asked already.
  if (!effect.recursive)
    return sources.includes(path) && !analysis.scope.secret(path) ? firstIn([path], search) : undefined;
  return (
    search &&
    firstIn(
      sources.filter((each) => reaches(path, each, search)),
      search,
    )
  );
}

/** Whether the action can well fail after this effect has printed: a file of its own is missing, or more follows. */
function mayFailAfter({ analysis, command }: SecretReading, { by, span }: Effect): boolean {
  const isMissing = (effect: Effect): boolean =>
    effect.kind === "read" &&
    effect.by === by &&
    effect.target.kind === "path" &&
    !analysis.world.entry(effect.target.path);
  return span !== undefined && (/(?:;|&&|\n)\s*\S/.test(command.slice(span.end)) || analysis.effects.some(isMissing));
}

export function readPrints(reading: SecretReading, tool: string, input: unknown, onlyOnFailure: boolean): void {
  const { pattern, glob, skips_secrets: skipsSecrets } = fieldsOf(input);
  if (skipsSecrets === true || (onlyOnFailure && reading.command === "")) return;
  const only = typeof glob === "string" && glob[0] !== "!" ? [glob] : [];
  const search = tool === "grep_files" ? { patterns: [String(pattern)], only, except: [], hidden: true } : undefined;
  for (const effect of [...reading.analysis.effects]) {
    if (effect.kind !== "run" && effect.kind !== "read") continue;
    const secret = printedBy(reading, effect, search);
    if (!secret || (onlyOnFailure && !mayFailAfter(reading, effect))) continue;
    const when = onlyOnFailure ? " if the command fails" : "";
    reading.state(
      "use secret",
      `would print ${describeSecret(secret)}, and this agent's output cannot be masked${when}`,
      effect,
    );
    return;
  }
}
