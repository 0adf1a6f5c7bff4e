// Claude Code drops a hook's Ask when it has a doubt of its own about a call, and leaves the call to its permission
// mode. In the modes that do not ask a person, the call then runs. Such an Ask must not be handed to it.
import { type Effect, isChange } from "../core/effect.ts";
import { anyOf, isBelow } from "../core/scope/paths.ts";

const ASKING_MODES = ["default", "acceptEdits", "dontAsk"];

/** Wider than its own list, which grows with its releases. */
const DOUBTED_PATH = anyOf(
  [
    /\/\.(?!env(?:\.[^/]*)?$)/,
    /\/(?:bunfig\.toml|lefthook[^/]*|pyrightconfig\.json|[^/]*-wrapper\.properties)$/,
    // What Windows would take for another name.
    /~\d|[. ](?:\/|$)|\.(?:con|prn|aux|nul|com\d|lpt\d)$/,
  ],
  "i",
);
const BACKGROUND = /(?<![&<>|])&(?![&>])|\\[&<>|]&/;

export const asksInMode = (mode = "default"): boolean => ASKING_MODES.includes(mode);

function mayRunInBackground(command: string): boolean {
  const hasPlainQuotes = !/[\n\\$`#]/.test(command);
  return BACKGROUND.test(hasPlainQuotes ? command.replace(/'[^']*'|"[^"]*"/g, "_") : command);
}

/** Whether Claude Code may have a doubt of its own about a call with these effects. */
export function mayDoubt(command: unknown, effects: readonly Effect[], root: string): boolean {
  if (typeof command === "string" && mayRunInBackground(command)) return true;
  return effects.filter(isChange).some(({ target, link }) => {
    const named =
      target.kind === "unknown" ? target.ending : `${target.path}${target.kind === "within" ? `/${target.glob}` : ""}`;
    return [named, link].some(
      (path) => path && DOUBTED_PATH.test(isBelow(path, root) ? path.slice(root.length) : path),
    );
  });
}
