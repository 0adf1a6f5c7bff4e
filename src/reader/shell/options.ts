// The options of bash and zsh that change what a command does to files.
import type { Analysis } from "../analysis.ts";
import { literal } from "../value.ts";
import { type State, withVariable } from "./state.ts";

/** Those that the walker follows, by zsh's names. */
const FOLLOWED = new Set([
  ...["shwordsplit", "globsubst", "rcexpandparam", "extendedglob"],
  ...["autopushd", "cdablevars", "chaselinks", "chasedots", "allexport"],
]);

/** zsh ignores case and underscores in an option's name. */
export const optionName = (written: string): string => written.toLowerCase().replace(/[_-]/g, "");

export function withOption(analysis: Analysis, state: State, option: string, isOn: boolean): State {
  // A glob that matches more is the stricter reading, so these two are never switched back.
  if (isOn && (option === "globdots" || option === "dotglob")) analysis.disk.globsMatchDotFiles = true;
  if (option === (isOn ? "nocaseglob" : "caseglob")) analysis.disk.globsIgnoreCase = true;
  if (option === "errexit") return { ...state, stopsOnError: isOn };
  if (FOLLOWED.has(option)) return withVariable(state, `-${option}`, isOn ? { values: [literal("on")] } : undefined);
  return option.startsWith("no") ? withOption(analysis, state, option.slice(2), !isOn) : state;
}
