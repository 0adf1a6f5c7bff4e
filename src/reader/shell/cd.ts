// `cd`, `pushd` and `popd`. One that fails leaves the commands after it in the wrong folder, so that case is followed too.
import { posix } from "node:path";
import type { Redirection } from "unbash";
import type { Context } from "../context.ts";
import { absolute } from "../target.ts";
import { asPaths, BELOW, derive, literal, MARK, NAME, unknown, type Value } from "../value.ts";
import { splitFlags } from "./flags.ts";
import type { Invocation } from "./interpreter.ts";
import { type Exits, hasOption, type State, withVariable } from "./state.ts";

const opensFile = (node: Redirection): boolean =>
  node.type === "Redirect" && !/^(?:\/dev\/null|\d|-)$/.test(node.target?.text ?? "");

/** Whether the working folder, which `folder` has just named, may not be there. */
function mayBeMissing(context: Context, folder: Value): boolean {
  const { disk, scope } = context.analysis;
  const { cwd } = context.frame;
  if (!MARK.test(cwd)) return !disk.isSureFolder(cwd);
  // Nothing is allowed in an unknown folder anyway, and what `find` and `mktemp` print is there.
  const target = context.locate(".");
  if (target.kind !== "within" || cwd.includes(BELOW) || scope.isTemp(target.path)) return false;
  const found = cwd.includes(NAME) ? [] : disk.matches(target.path, target.glob ?? "");
  const reals = found.map((match) => disk.resolve(match));
  const matches = folder.text.endsWith("/") ? reals.filter((real) => disk.entry(real) === "folder") : reals;
  // A loop's variable is one match. A glob that `cd` itself is given must have no other.
  if (matches.length === 0 || (folder.pattern !== undefined && matches.length > 1)) return true;
  return !matches.every((match) => disk.isSureFolder(match));
}

export function changeFolder({ expander, context, name, args, node }: Invocation): Exits {
  const { state } = expander;
  const stack = state.variables.get("DIRSTACK")?.values;
  const [flags, [given, surplus]] = splitFlags(args);
  let folder = given ?? expander.lookUp("HOME")[0] ?? unknown("$HOME");
  if (name === "popd" || (name === "pushd" && !given) || /^[-+]\d+$/.test(args.at(-1)?.text ?? ""))
    folder =
      args.length === 0 && !hasOption(state, "autopushd") && stack?.[0] ? stack[0] : unknown("an earlier folder");
  else if (folder.text === "-") folder = expander.lookUp("OLDPWD")[0] ?? unknown("$OLDPWD");
  else if (state.variables.has("CDPATH") && !/^\.{0,2}\//.test(folder.text)) folder = unknown("a folder on $CDPATH");
  else if (hasOption(state, "cdablevars") && /^\w/.test(folder.text) && !context.entry(folder))
    folder = unknown(`$${folder.text}`);

  // Without -P, `..` undoes the last step as it was written, even when that step was through a link.
  const logical = state.variables.get(".")?.values[0]?.text ?? state.cwd;
  const path = absolute(asPaths(folder), logical);
  const isPhysical = flags.includes("P") || hasOption(state, "chaselinks") || hasOption(state, "chasedots");
  const destination = derive(folder, MARK.test(path) || isPhysical ? path : posix.resolve(path));
  context.chdir(destination);
  const { cwd, elsewhere } = context.frame;
  const mayBeRefused = surplus !== undefined || /[^-LPe@]/.test(flags) || node?.redirects.some(opensFile);
  const mayFail = mayBeRefused || (!elsewhere && mayBeMissing(context, folder));
  const variables = new Map(state.variables)
    .set(".", { values: [destination] })
    .set("OLDPWD", { values: [literal(logical)] });
  variables.delete("PWD");
  let moved: State = { ...state, cwd, variables };
  if (name !== "cd")
    moved = withVariable(moved, "DIRSTACK", {
      values: name === "popd" ? (stack?.slice(1) ?? []) : [literal(state.cwd), ...(stack ?? [])],
    });
  if (!mayFail) return { ok: [moved], failed: [] };
  // After one failed cd, a second to a missing folder is sure to fail.
  const isHopeless = state.cdFailed && !MARK.test(cwd) && context.analysis.disk.entry(cwd) !== "folder";
  return { ok: isHopeless ? [] : [moved], failed: [{ ...state, cdFailed: true }] };
}
