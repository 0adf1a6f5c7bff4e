// A command whose name the user's start-up files define, as an alias or as a function.
import { hasTable } from "../programs/dispatch.ts";
import { ANY, asPaths, derive, type Value } from "../value.ts";
import type { Expander, Streams } from "./interpreter.ts";
import { type Exits, either, joined, withVariable } from "./state.ts";

/** The variable through which the command's own words reach the text of its definition. */
const WORDS = "command_words";
/** A version manager's function runs to thousands of lines, and its program's table says better what it does. */
const MAX_FUNCTION = 2000;

/** Reads a definition's text, followed by the command's arguments, in this very shell. */
function runDefinition(
  expander: Expander,
  text: string,
  args: Value[],
  streams: Streams,
  isVouchedFor: boolean,
): Exits {
  const { shell, state } = expander;
  const given = (arg: Value): Value =>
    arg.text.includes(ANY) ? { ...arg, taint: { ...arg.taint, given: true } } : arg;
  const values = args.map((arg) => given(derive(arg, asPaths(arg))));
  const entering = withVariable(state, WORDS, { values, isArray: true });
  const frame = { ...expander.frame(), isCommitted: isVouchedFor ? () => true : undefined };
  const source = args.length > 0 ? `${text} "\${${WORDS}[@]}"` : text;
  return shell.nested(undefined, frame.span, () => shell.text(source, [entering], streams), frame);
}

/**
 * Reads each thing that the name may stand for. It is not certain that a definition is in force, so `runPlain` reads
 * the command as it is written too: an alias never makes a verdict milder.
 */
export function runUserDefined(
  expander: Expander,
  written: string,
  argv: Value[],
  streams: Streams,
  runPlain: () => Exits,
): Exits {
  const { startup, openAliases, dialect } = expander.shell;
  const name = argv[0]?.text ?? "";
  if (!startup || openAliases.has(name)) return runPlain();
  // Quoting a name keeps it from being an alias, and not from being a function.
  const aliases = startup.aliases(written);
  const functions = expander.state.functions.has(name) ? [] : startup.functions(name);
  if (aliases.length + functions.length === 0) return runPlain();

  const args = argv.slice(1);
  const { state } = expander;
  let exits = either([]);
  expander.analysis.expectRepeats();
  openAliases.add(name);
  for (const alias of aliases) {
    // After an alias that ends in a blank, such as `sudo `, the next word is an alias too.
    const next = /\s$/.test(alias) ? startup.aliases(args[0]?.text ?? "") : [];
    for (const text of next) runDefinition(expander, alias + text, args.slice(1), { ...streams, out: [] }, false);
    exits = joined(exits, runDefinition(expander, alias, args, streams, false));
  }
  for (const definition of functions) {
    if (definition.length <= MAX_FUNCTION) {
      // As in a committed script, what is merely unknown in the user's own function does not count.
      const ended = runDefinition(expander, `${definition}\n\\${name}`, args, streams, true);
      const undefine = (each: typeof state): typeof state => ({ ...each, functions: state.functions });
      exits = joined(exits, { ok: ended.ok.map(undefine), failed: ended.failed.map(undefine) });
    } else if (!hasTable(name) && !dialect.builtin(name)) {
      expander.context().unreadable(`runs ${name}, a function of the user's that is too long to follow`);
    }
  }
  openAliases.delete(name);
  return joined(exits, runPlain());
}
