// Finds a command that the gate has seen in the script which a host hands to the wrapper.

/** Claude Code quotes the command, unless that is one plain word, into the end of a script of its own. */
export function isScriptOf(command: string, script: string): boolean {
  const start = script.replace(/(?: < \/dev\/null)? && pwd -P >\| [^\n&]*$/, "");
  const forms = [`'${command.replaceAll("'", `'"'"'`)}'`, command];
  return script === command || (start !== script && forms.some((form) => start.endsWith(` eval ${form}`)));
}

const skeletonOf = (text: string): string => text.replace(/['"\\\s]/g, "").replaceAll("</dev/null", "");

/** Older versions of it rearrange the quotes and the input of some commands. So more than one command can resemble a script. */
export function resembling<Gated extends { command: string }>(script: string, candidates: Gated[]): Gated[] {
  const skeleton = skeletonOf(script);
  return candidates.filter(({ command }) => skeleton.includes(`eval${skeletonOf(command)}&&pwd`));
}
