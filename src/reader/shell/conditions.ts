// `test`, `[` and `[[`: the files that they look at, and their result where the text decides it.
import type { TestExpression } from "unbash";
import type { Context } from "../context.ts";
import { known, literal, type Value } from "../value.ts";
import type { Expander } from "./interpreter.ts";
import { type Exits, either, succeeds } from "./state.ts";

const FILE_TEST = /^-[b-hkprsuwxGLNOS]$/;
const FILE_COMPARISON = /^-(?:nt|ot|ef)$/;

function exitsOf({ state }: Expander, holds: boolean | undefined): Exits {
  if (holds === undefined) return either([state]);
  return holds ? succeeds(state) : { ok: [], failed: [state] };
}

/** Judges the words of a test, and returns whether it holds, if that is known. */
function evaluate(expander: Expander, context: Context, words: readonly Value[]): boolean | undefined {
  for (const [at, word] of words.entries()) {
    const before = words[at - 1]?.text ?? "";
    if (FILE_TEST.test(before) || FILE_COMPARISON.test(before) || FILE_COMPARISON.test(words[at + 1]?.text ?? ""))
      context.list(word);
    if (before === "-v") expander.evaluatesAsNumber(word);
  }
  const texts = words.map((word) => (word.pattern === undefined ? known(word) : undefined));
  const [first, second, third] = texts;
  if (texts.includes(undefined)) return undefined;
  if (texts.length === 2 && (first === "-n" || first === "-z")) return (second === "") === (first === "-z");
  if (texts.length === 3 && /^(==?|!=)$/.test(second ?? "")) return (first === third) === (second !== "!=");
  return undefined;
}

export const testWords = (expander: Expander, context: Context, words: readonly Value[]): Exits =>
  exitsOf(expander, evaluate(expander, context, words));

function evaluateNode(expander: Expander, node: TestExpression): boolean | undefined {
  switch (node.type) {
    case "TestUnary":
      return evaluate(expander, expander.context(), [literal(node.operator), expander.single(node.operand)]);
    case "TestBinary": {
      const [left, right] = [expander.single(node.left), expander.single(node.right)];
      if (/^-(eq|ne|[lg][te])$/.test(node.operator)) for (const side of [left, right]) expander.evaluatesAsNumber(side);
      const holds = evaluate(expander, expander.context(), [left, literal(node.operator), right]);
      // The right side is a pattern, also when it comes from a variable.
      return /[*?[(]/.test(right.text) ? undefined : holds;
    }
    case "TestGroup":
      return evaluateNode(expander, node.expression);
    case "TestNot":
      evaluateNode(expander, node.operand);
      return undefined;
    case "TestLogical": {
      const results = node.operands.map((operand) => evaluateNode(expander, operand));
      const deciding = node.operator === "||";
      return results.includes(deciding) ? deciding : undefined;
    }
  }
}

export const testExits = (expander: Expander, node: TestExpression): Exits =>
  exitsOf(expander, evaluateNode(expander, node));
