// The edge at which an action in plain words becomes tool calls. It is a tool's phrase, a command, or a sentence.

import type { AddedTables } from "../../catalog/table.ts";
import type { ToolCall } from "../../core/action.ts";
import { phraseCall, readPhrase } from "../../core/phrase.ts";
import { shellQuote } from "../../platform/quote.ts";
import { hasTable } from "../programs/dispatch.ts";
import { actOfVerb } from "../programs/guess.ts";
import { BUILTINS } from "../shell/builtins.ts";
import { FUNCTION_WORD } from "./english.ts";

/** Programs whose names also open ordinary sentences, and those that more often do. */
const ALSO_ENGLISH =
  /^(?:at|case|clear|cut|date|do|exit|expand|file|find|for|go|head|host|if|join|just|kill|let|link|make|mount|paste|patch|reset|return|screen|script|service|shift|sort|source|split|sync|test|time|touch|trash|truncate|until|wait|watch|which|while|who|zip)$/;
const MOSTLY_ENGLISH = /^(?:read|install|wipe|view|look|print|type|help|rename|select|format|run|open)$/;
const KEYWORD = /^(?:if|for|while|until|case|select|function|do|done|then|else|time)$/;
const SHELL_SYNTAX = /(?:^|\s)--?[a-zA-Z]|[|&<>$`]|;\s*(?:then|do)\b/;

/** A table for a program named `destroy` does not take the meaning out of that word. */
const isTaught = (name: string, { sources, setAside = sources }: AddedTables): boolean =>
  !actOfVerb(name) && setAside.some((source) => source.find("programs", name));

function isPlainlyCommand(text: string, unquoted: string, added: AddedTables): boolean {
  const first = /^\S+/.exec(text)?.[0] ?? "";
  const isProgram = hasTable(first) || isTaught(first, added);
  if (!/^[a-z][a-z']*,?$/i.test(first))
    return /^(?:\w+=|[.~]{0,2}\/|[({[!:#$\\]|\w+\(\))/.test(first) || isProgram || SHELL_SYNTAX.test(unquoted);
  const isKnown = first === first.toLowerCase() && (isProgram || BUILTINS.has(first) || KEYWORD.test(first));
  if (!isKnown) return false;
  if (SHELL_SYNTAX.test(unquoted) || first === "echo" || first === "printf") return true;
  if (MOSTLY_ENGLISH.test(first) || /\s(?:the|my|our)\s/.test(unquoted)) return false;
  return !ALSO_ENGLISH.test(first) || !unquoted.split(/\s+/).some((word) => FUNCTION_WORD.test(word));
}

const blanked = (word: string): string => "_".repeat(word.length);

/** Makes a sentence parse as a command without moving its characters, so that the findings keep their places. */
function asCommand(words: string): string {
  const text = words
    .replace(/(?<!\w)'[^']{0,200}'(?!\w)|(?<=\w)'/g, (quote) => (quote === "'" ? "’" : quote))
    // In "delete the unused import", the verb is the sentence's to judge, and no program's name.
    .replace(/(?<=^|[\n;&|] ?)[a-z-]+(?=\s|$)/gi, (word) =>
      actOfVerb(word) && !hasTable(word.toLowerCase()) ? blanked(word) : word,
    );
  if (SHELL_SYNTAX.test(text)) return text;
  // An English opening is no keyword, and no editor or shell either.
  return text
    .replace(/[()]/g, " ")
    .replace(
      /^(?:if|for|while|until|case|select|do|then|view|script|open|set|export|source|rename)\b(?= \w+ \w)/,
      blanked,
    );
}

/** A call that plain words stand for. `offset` is where its command starts in them. */
export interface MeantCall extends ToolCall {
  offset?: number;
}

const command = (text: string, offset?: number): MeantCall => ({ tool: "shell_cmd", input: { command: text }, offset });
const sentence = (text: string): MeantCall => ({ tool: "plain_words", input: { text } });

/** All that the words may mean. A `plain_words` call among them is a sentence and nothing else. */
export function callsMeantBy(words: string, added: AddedTables): MeantCall[] {
  const { rest: text, start, isCommand, host } = readPhrase(words);
  if (host !== undefined) return [command(`ssh -- ${shellQuote(host)} ${shellQuote(text)}`)];
  if (isCommand) return [command(text, start)];
  const call = phraseCall(text);
  // A path may hold spaces, but so does "read file a.txt and wipe the disk".
  if (call) return /^\w+ file \S+\s/.test(text) ? [call, sentence(text.replace(/^\w+ file \S+/, "see"))] : [call];
  if (isPlainlyCommand(text, text.replace(/"[^"]*"|'[^']*'/g, '""'), added)) return [command(text, start)];
  return [sentence(text), command(asCommand(text), start)];
}
