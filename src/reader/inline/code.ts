// The small language that Python and JavaScript are both translated into, so that one evaluator follows their values.

export type Code =
  | { kind: "text"; text: string }
  | { kind: "name"; name: string }
  | { kind: "member"; of: Code; key: Code }
  /** Python's keyword arguments come last, as a record, which is where JavaScript puts its options. */
  | { kind: "call"; callee: Code; args: Code[] }
  | { kind: "operator"; operator: string; left: Code; right: Code }
  /** Text made of parts, as in a template. */
  | { kind: "template"; parts: Code[] }
  | { kind: "list"; items: Code[] }
  | { kind: "record"; entries: [key: Code, value: Code][] }
  /** All the items of a list, in a list or among arguments. */
  | { kind: "spread"; of: Code }
  | { kind: "function"; params: Code[]; body: Code }
  | { kind: "return"; value: Code }
  /** The target is a name, a member, a list or record to unpack, or an assignment that gives a default. */
  | { kind: "assign"; target: Code; value: Code; declares: boolean }
  /** Runs the parts in order, and has the value of the last. */
  | { kind: "block"; parts: Code[]; isScope?: boolean }
  /** Each part may or may not run, and the value is that of any of them. */
  | { kind: "either"; parts: Code[] }
  | { kind: "loop"; target: Code; over: Code; body: Code }
  /** The parts run, and the value is something made of them that is not followed. */
  | { kind: "other"; parts: Code[] };

export const text = (value: string): Code => ({ kind: "text", text: value });
export const name = (value: string): Code => ({ kind: "name", name: value });
export const member = (of: Code, key: string): Code => ({ kind: "member", of, key: text(key) });
export const call = (callee: Code, ...args: Code[]): Code => ({ kind: "call", callee, args });
export const block = (...parts: Code[]): Code => ({ kind: "block", parts });
export const either = (...parts: Code[]): Code => ({ kind: "either", parts });
export const other = (...parts: Code[]): Code => ({ kind: "other", parts });
export const declare = (target: Code, value: Code): Code => ({ kind: "assign", target, value, declares: true });

/** Runs the parts for what they do; a test's outcome carries none of its operands. */
export const test = (...parts: Code[]): Code => block(...parts, other());

export const repeat = (...body: Code[]): Code => ({
  kind: "loop",
  target: other(),
  over: other(),
  body: block(...body),
});
