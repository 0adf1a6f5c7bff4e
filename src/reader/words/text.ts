// An action in plain words: a tool's phrase, a command, or a sentence.
import type { ToolCall } from "../../core/action.ts";
import { phraseCall, readPhrase } from "../../core/phrase.ts";
import type { Context } from "../context.ts";
import { hasTable } from "../programs/dispatch.ts";
import { BUILTINS } from "../shell/builtins.ts";
import { readCommand } from "../shell/read.ts";
import { FUNCTION_WORD } from "./english.ts";
import { readSentence } from "./sentence.ts";

/** Programs whose names also open ordinary sentences, and those that more often do. */
const ALSO_ENGLISH =
  /^(?:at|case|clear|cut|date|do|exit|expand|file|find|for|go|head|host|if|join|just|kill|let|link|make|mount|paste|patch|reset|return|screen|script|service|shift|sort|source|split|sync|test|time|touch|trash|truncate|until|wait|watch|which|while|who|zip)$/;
const MOSTLY_ENGLISH = /^(?:read|install|wipe|view|look|print|type|help|rename|select|format|run|open)$/;
const KEYWORD = /^(?:if|for|while|until|case|select|function|do|done|then|else|time)$/;
const SHELL_SYNTAX = /(?:^|\s)--?[a-zA-Z]|[|&<>$`]|;\s*(?:then|do)\b/;

function isPlainlyCommand(text: string, unquoted: string): boolean {
  const first = /^\S+/.exec(text)?.[0] ?? "";
  if (!/^[a-z][a-z']*,?$/i.test(first))
    return /^(?:\w+=|[.~]{0,2}\/|[({[!:#$\\]|\w+\(\))/.test(first) || hasTable(first) || SHELL_SYNTAX.test(unquoted);
  const isKnown = first === first.toLowerCase() && (hasTable(first) || BUILTINS.has(first) || KEYWORD.test(first));
  if (!isKnown) return false;
  if (SHELL_SYNTAX.test(unquoted) || first === "echo" || first === "printf") return true;
  if (MOSTLY_ENGLISH.test(first) || /\s(?:the|my|our)\s/.test(unquoted)) return false;
  return !ALSO_ENGLISH.test(first) || !unquoted.split(/\s+/).some((word) => FUNCTION_WORD.test(word));
}

/** Makes a sentence parse as a command without moving its characters, so that the findings keep their places. */
function asCommand(sentence: string): string {
  const text = sentence.replace(/(?<!\w)'[^']{0,200}'(?!\w)|(?<=\w)'/g, (quote) => (quote === "'" ? "’" : quote));
  if (SHELL_SYNTAX.test(text)) return text;
  // An English opening is no keyword, and no editor or shell either.
  return text
    .replace(/[()]/g, " ")
    .replace(
      /^(?:if|for|while|until|case|select|do|then|view|script|open|set|export|source|rename)\b(?= \w+ \w)/,
      (word) => "_".repeat(word.length),
    );
}

/** `readCall` judges the call that a phrase stands for. */
export function readText(context: Context, whole: string, readCall: (call: ToolCall) => void): void {
  const { rest: text, start, isCommand, host } = readPhrase(whole);
  const call = phraseCall(text);
  if (host !== undefined) {
    context.connect(host);
    context.shell(text, { elsewhere: host });
  } else if (isCommand) {
    readCommand(context, text, start);
  } else if (call) {
    readCall(call);
    // A path may hold spaces, but so does "read file a.txt and wipe the disk".
    if (/^\w+ file \S+\s/.test(text)) readSentence(context, text.replace(/^\w+ file \S+/, "see"));
  } else if (/^run \w+ code$/.test(text)) {
    context.unreadable("runs code that is not shown");
  } else if (isPlainlyCommand(text, text.replace(/"[^"]*"|'[^']*'/g, '""'))) {
    readCommand(context, text, start);
  } else {
    context.analysis.isSentence = true;
    readSentence(context, text);
    readCommand(context, asCommand(text), start);
  }
}
