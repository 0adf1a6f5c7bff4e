// `cat > file <<EOF` is how an agent writes a file from the shell, and its body is that file's contents.
import type { Span } from "../core/effect.ts";

/** A command line made only of words and plain quotes. After anything subtler, a `<<` may not be what it seems. */
const PLAIN_LINE = /[ \t]*#[^\n]*\n|((?:[^\n'"\\`$#()]|\\.|'[^']*'|"(?:[^"\\`$]|\\.|\$\w)*"|\$\w){0,2000})\n/sy;
const QUOTED = /(<<-? ?(?:'\w+'|"\w+"))|\\.|'[^']*'|"(?:[^"\\]|\\.)*"/gs;
const WRITES_FILE = /(?:^|;|&&)\s*(?:cat (?=[^;&|]*>)|tee )[^;&|<]*<<(-?) ?(['"]?)(\w+)\2(?: [^;&|<]*)?$/;

/** The bodies that only go into a file. When in doubt there are none: leaving out a command would hide what ran. */
export function fileBodiesIn(command: string): Span[] {
  const bodies: Span[] = [];
  if (!command.includes("<<")) return bodies;
  PLAIN_LINE.lastIndex = 0;
  for (let line = PLAIN_LINE.exec(command); line; line = PLAIN_LINE.exec(command)) {
    const words = line[1]?.replace(QUOTED, (_, marker) => marker ?? "%") ?? "";
    if (!words.includes("<<")) continue;
    const [, dash, quote, marker] = (words.split("<<").length === 2 && WRITES_FILE.exec(words)) || [];
    if (marker === undefined) break;
    const start = PLAIN_LINE.lastIndex;
    const closing = new RegExp(String.raw`\n${dash ? "\t*" : ""}${marker}(?:\n|$)`, "g");
    closing.lastIndex = start - 1;
    const end = closing.exec(command)?.index;
    // Unquoted, a body can run commands, and a backslash can join the lines that end it.
    if (end === undefined || (!quote && /`|\$[({[]|\\(?:\n|$)/.test(command.slice(start, end)))) break;
    if (end > start) bodies.push({ start, end });
    PLAIN_LINE.lastIndex = closing.lastIndex;
  }
  return bodies;
}
