// unbash recovers from errors and sometimes drops text without one, so its tree is checked before it is believed.
import { forEachChild, type ParsedScript, parse, type SyntaxNode, type Word } from "unbash";
import type { Span } from "../../core/effect.ts";
import type { Analysis } from "../analysis.ts";
import { SMALL_STRIDE } from "../limits.ts";

export interface Syntax {
  script: ParsedScript;
  /** Why the tree may not show all that the shell would run. */
  problem: string | undefined;
  /** A clause that names something in it that is well formed, but whose effect is not followed. */
  unfollowed?: string;
  /** Set when the tree is that of another spelling, so that its positions are not those of the text. */
  isRespelled?: boolean;
}

/** Is shown each node on the way, so that nobody has to walk the tree a second time. */
type Inspector = (node: SyntaxNode) => void;

const BETWEEN_NODES = /[\s;&]+|\\\n|\\$|#.*/g;

/** Whether a word needs no more than its quotes removed. Most do, and their parts are then never worked out. */
export const isPlain = (word: string): boolean => !/[$`*?[{(~]/.test(word) || /^'[^']*'$|^"[^"$`]*"$/.test(word);

/** Finds parse errors at any depth, and text that no node covers. */
function problemIn(script: ParsedScript, source: string, inspect?: Inspector): string | undefined {
  let problem: string | undefined;
  const gaps: Span[] = [];
  const heredocs: Span[] = [];
  const noteGap = (start: number, end: number): void => {
    if (end > start && (end > start + 1 || (source[start] !== " " && source[start] !== "\n")))
      gaps.push({ start, end });
  };

  function visit(node: SyntaxNode): void {
    const { type } = node;
    inspect?.(node);
    if (type === "Word" && isPlain(node.text)) return;
    if (type === "Script") {
      problem ??= node.errors?.[0]?.message;
      if (node !== script && node.source !== undefined) {
        problem ??= problemIn(node, node.source, inspect);
        return;
      }
    } else if (type === "HereDoc") {
      heredocs.push({ start: node.body.pos, end: node.closing?.end ?? node.body.end });
    } else if (type === "CommandExpansion" || type === "ProcessSubstitution") {
      if (node.text.startsWith("${")) problem ??= "${ …; } is read differently by different versions of bash";
      else if (!node.script) problem ??= "a substitution is nested too deep";
    }
    if (type !== "Script" && type !== "Command" && type !== "CompoundList") {
      forEachChild(node, visit);
      return;
    }
    let covered = node === script ? 0 : node.pos;
    forEachChild(node, (child) => {
      noteGap(covered, child.pos);
      covered = Math.max(covered, child.end);
      visit(child);
    });
    noteGap(covered, node === script ? source.length : node.end);
  }

  visit(script);
  if (problem !== undefined || gaps.length === 0) return problem;
  heredocs.sort((a, b) => a.start - b.start);
  let next = 0;
  for (const gap of gaps.sort((a, b) => a.start - b.start)) {
    let text = "";
    let from = gap.start;
    for (let body = heredocs[next]; body && body.start < gap.end; body = heredocs[++next]) {
      if (body.end <= from || body.start < gap.start) continue;
      text += source.slice(from, body.start);
      from = body.end;
    }
    const lost = (text + source.slice(from, gap.end)).replace(BETWEEN_NODES, "");
    if (lost !== "") return `unexpected "${lost.slice(0, 20)}"`;
  }
  return undefined;
}

export function parseShell(analysis: Analysis, source: string, inspect?: Inspector): Syntax {
  // Unclosed brackets take the parser quadratic time or worse. With few of them it is quick.
  const hasManyBrackets = /[({[]/.test(source) && source.split(/\$[({[]|[<>(@!?*+]\(|\{\{/, 14).length > 13;
  analysis.spend((source.length >> 6) + (hasManyBrackets ? SMALL_STRIDE : 0));
  const script = parse(source);
  return { script, problem: problemIn(script, source, inspect) };
}

/** The words in a piece of shell text. */
export function parseWords(analysis: Analysis, text: string): Word[] | undefined {
  const { script, problem } = parseShell(analysis, `: ${text}`);
  const command = script.commands[0]?.command;
  if (problem !== undefined || script.commands.length > 1 || command?.type !== "Command") return undefined;
  return command.suffix.every((word) => word.type === "Word") ? [...command.suffix] : undefined;
}
