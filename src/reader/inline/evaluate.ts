// Follows the values of inline code, and hands each call of something that it did not define to the language's library.

import type { Context } from "../context.ts";
import { ANY, known, MARK, unknown, type Value } from "../value.ts";
import {
  type AbstractValue,
  type Bindings,
  type Closure,
  choice,
  data,
  forEachChoice,
  isNumber,
  isUnknown,
  itemOf,
  joined,
  type List,
  listOf,
  madeOf,
  NUMBER,
  optionsOf,
  taintOf,
  textOf,
  UNKNOWN,
} from "./abstract-value.ts";
import type { Code } from "./code.ts";
import type { Evaluator, Language } from "./language.ts";
import { callLibrary, libraryMember, loseSight, operate } from "./library.ts";

type Binding = { value: AbstractValue };

const MAX_CALLS = 24;
const MAX_RECURSION = 1;
const MAX_ITEMS = 256;

export class CodeEvaluator implements Evaluator {
  readonly context: Context;
  readonly language: Language;
  readonly argv: readonly Value[];
  readonly opened: string[] = [];
  private scope: Bindings = { variables: new Map() };
  /** What the variables held before the branch that is being read. */
  private before: Map<Binding, AbstractValue> | undefined;
  private returned: AbstractValue[] = [];
  private readonly calls = new Map<Code, { closure: Closure; count: number; depth: number; acts?: boolean }>();

  constructor(context: Context, language: Language, argv: readonly Value[]) {
    this.context = context;
    this.language = language;
    this.argv = argv;
  }

  run(program: Code): AbstractValue {
    const result = this.evaluate(program);
    for (const { closure, count } of this.calls.values()) if (count === 0) this.invoke(closure, undefined);
    return result;
  }

  evaluate(code: Code): AbstractValue {
    this.context.analysis.spend(0.25);
    switch (code.kind) {
      case "text":
        return data(code.text);
      case "name":
        return this.find(code.name)?.value ?? libraryMember(this, undefined, code.name);
      case "member":
        return forEachChoice(this.all([code.of, code.key]), ([of = UNKNOWN, key]) => this.member(of, textOf(key).text));
      case "call":
        return this.call(this.evaluate(code.callee), this.list(code.args).items);
      case "operator":
        return forEachChoice(this.all([code.left, code.right]), ([left = UNKNOWN, right = UNKNOWN]) =>
          operate(this, code.operator, left, right),
        );
      case "template":
        return joined(this.all(code.parts));
      case "list":
        return this.list(code.items);
      case "record":
        return this.record(code.entries);
      case "spread":
        return this.evaluate(code.of);
      case "function": {
        const closure: Closure = { ...code, scope: this.scope };
        if (!this.calls.has(code.body)) this.calls.set(code.body, { closure, count: 0, depth: 0 });
        return closure;
      }
      case "return":
        this.returned.push(this.evaluate(code.value));
        return UNKNOWN;
      case "assign":
        return this.assign(code.target, this.evaluate(code.value), code.declares);
      case "block":
        return this.within(code.isScope ? this.inner() : this.scope, () => this.all(code.parts).at(-1) ?? UNKNOWN);
      case "either":
        return choice(code.parts.map((part) => this.branch(() => this.evaluate(part))));
      case "loop":
        return this.loop(code.target, itemOf(this.evaluate(code.over)), code.body);
      case "other": {
        const parts = this.all(code.parts);
        loseSight(this, parts);
        return madeOf(parts);
      }
    }
  }

  call(callee: AbstractValue, args: AbstractValue[]): AbstractValue {
    return forEachChoice([callee], ([one = UNKNOWN]) => {
      if (one.kind === "function") return this.invoke(one, args);
      return callLibrary(this, one.kind === "named" ? one : { kind: "named", name: ".", self: one }, args);
    });
  }

  member(of: AbstractValue, key: string): AbstractValue {
    const isKnown = !MARK.test(key);
    if (of.kind === "list" && (!isKnown || /^-?\d+$/.test(key))) {
      return (isKnown && !of.isLoose ? of.items.at(Number(key)) : undefined) ?? itemOf(of);
    }
    if (of.kind === "record") {
      const found = isKnown ? [of.fields.get(key) ?? []].flat() : [...of.fields.values()];
      if (found.length > 0) return choice([...found, of.fields.get(ANY) ?? []].flat());
      // A module that was spread into the record gave it all its members.
      const spread = optionsOf(of.fields.get(ANY) ?? UNKNOWN).find(({ kind }) => kind === "named");
      if (spread) return choice([libraryMember(this, spread, key), libraryMember(this, of, key)]);
    }
    return libraryMember(this, of, key);
  }

  private all(codes: readonly Code[]): AbstractValue[] {
    return codes.map((code) => this.evaluate(code));
  }

  private list(codes: readonly Code[]): List {
    const items = codes.flatMap((code) => {
      const value = this.evaluate(code);
      if (code.kind !== "spread") return value;
      return value.kind === "list" && value.items.length < MAX_ITEMS ? value.items : itemOf(value);
    });
    return { kind: "list", items };
  }

  private record(entries: readonly [Code, Code][]): AbstractValue {
    const fields = new Map<string, AbstractValue>();
    for (const [keyCode, valueCode] of entries) {
      const key = known(textOf(this.evaluate(keyCode))) ?? ANY;
      const value = this.evaluate(valueCode);
      if (valueCode.kind === "spread" && value.kind === "record")
        for (const entry of value.fields) fields.set(...entry);
      else fields.set(key, key === ANY ? choice([fields.get(ANY) ?? value, value]) : value);
    }
    return { kind: "record", fields };
  }

  private find(name: string): Binding | undefined {
    for (let scope: Bindings | undefined = this.scope; scope; scope = scope.outer) {
      const binding = scope.variables.get(name);
      if (binding) return binding;
    }
    return undefined;
  }

  private inner(outer = this.scope): Bindings {
    return { variables: new Map(), outer };
  }

  private within(scope: Bindings, read: () => AbstractValue): AbstractValue {
    const outer = this.scope;
    this.scope = scope;
    const result = read();
    this.scope = outer;
    return result;
  }

  private set(binding: Binding, value: AbstractValue): void {
    if (!this.before?.has(binding)) this.before?.set(binding, binding.value);
    binding.value = value;
  }

  private assign(target: Code, value: AbstractValue, declares: boolean): AbstractValue {
    const part = (key: string): AbstractValue => forEachChoice([value], ([one = UNKNOWN]) => this.member(one, key));
    if (target.kind === "name") {
      const binding = declares ? this.scope.variables.get(target.name) : this.find(target.name);
      let { scope } = this;
      while (!declares && scope.outer) scope = scope.outer;
      const held = value === UNKNOWN ? data(unknown(`‹${target.name}›`)) : value;
      if (binding) this.set(binding, held);
      else scope.variables.set(target.name, { value: held });
      // A function that only computed may now call something else by this name.
      if (binding && value.kind === "named" && !value.origin) for (const calls of this.calls.values()) calls.count = 0;
    } else if (target.kind === "list") {
      for (const [at, item] of target.items.entries()) {
        if (item.kind === "spread") this.assign(item.of, listOf(itemOf(value)), declares);
        else this.assign(item, part(String(at)), declares);
      }
    } else if (target.kind === "record") {
      for (const [key, item] of target.entries) {
        this.assign(item, item.kind === "spread" ? value : part(textOf(this.evaluate(key)).text), declares);
      }
    } else if (target.kind === "member") {
      const key = known(textOf(this.evaluate(target.key))) ?? ANY;
      for (const owner of optionsOf(this.evaluate(target.of))) {
        if (owner.kind === "record") owner.fields.set(key, choice([owner.fields.get(key) ?? value, value]));
        else if (owner.kind === "list") Object.assign(owner, listOf(itemOf(owner), value));
        else loseSight(this, [value]);
      }
    } else if (target.kind === "assign")
      this.assign(target.target, choice([value, this.evaluate(target.value)]), declares);
    else if (target.kind === "spread") this.assign(target.of, value, declares);
    return value;
  }

  /** Reads code that may not run: afterwards a variable that it set may hold either value. */
  private branch(read: () => AbstractValue, changed = new Map<Binding, AbstractValue>()): AbstractValue {
    const outer = this.before;
    this.before = changed;
    const result = read();
    this.before = outer;
    for (const [binding, old] of changed) {
      const current = binding.value;
      binding.value = old;
      this.set(binding, isNumber(old) && isNumber(current) ? NUMBER : choice([old, current]));
    }
    return result;
  }

  /** What one turn changes is unknown in the next, so a body that changes what was known is read twice. */
  private loop(target: Code, item: AbstractValue, body: Code): AbstractValue {
    const turn = (): AbstractValue => {
      this.assign(target, item, true);
      return this.evaluate(body);
    };
    const changed = new Map<Binding, AbstractValue>();
    this.assign(target, item, true);
    const first = this.branch(() => this.evaluate(body), changed);
    const isSettled = ([{ value }, old]: [Binding, AbstractValue]): boolean =>
      isNumber(value) || (optionsOf(old).some(isUnknown) && optionsOf(value).every(({ kind }) => kind === "data"));
    const carried = [...changed].filter((entry) => !isSettled(entry));
    if (carried.length === 0) return listOf(first);
    for (const [binding] of carried) this.set(binding, choice([binding.value, UNKNOWN]));
    this.context.analysis.expectRepeats();
    return listOf(first, this.branch(turn));
  }

  /** Without `args`, all of them are unknown. */
  private invoke(closure: Closure, args: AbstractValue[] | undefined): AbstractValue {
    const calls = this.calls.get(closure.body);
    if (!calls || calls.depth > MAX_RECURSION) return madeOf(args ?? []);
    // A function that has only computed is not worth reading again and again, least of all for unknown data.
    const isVague = args?.length && args.every(isUnknown) && !taintOf(args);
    const isSpent = calls.count >= (isVague ? 1 : MAX_CALLS);
    if (args && isSpent && !calls.acts) {
      loseSight(this, args);
      return madeOf(args);
    }

    const { analysis } = this.context;
    const [outerReturns, effects] = [this.returned, analysis.effects.length];
    if (isSpent) analysis.expectRepeats();
    this.returned = [];
    calls.count++;
    calls.depth++;
    this.within(this.inner(closure.scope), () => {
      this.bind(closure.params, args);
      return this.branch(() => this.evaluate(closure.body));
    });
    calls.depth--;
    calls.acts ||=
      analysis.effects.slice(effects).some(({ kind }) => kind !== "opaque") && !this.context.frame.isCommitted?.();
    const result = choice(this.returned);
    this.returned = outerReturns;
    return result;
  }

  private bind(params: readonly Code[], args: AbstractValue[] | undefined): void {
    const last = args?.at(-1);
    const keywords = this.language.hasKeywords && last?.kind === "record" ? last.fields : undefined;
    for (const [at, param] of params.entries()) {
      const target = param.kind === "assign" ? param.target : param;
      const byName = target.kind === "name" ? keywords?.get(target.name) : undefined;
      const isKeywords = keywords !== undefined && args?.[at] === last && param.kind === "assign";
      const given = byName ?? (isKeywords ? undefined : args?.[at]);
      const fallback = args && param.kind === "assign" ? this.evaluate(param.value) : UNKNOWN;
      if (param.kind === "spread")
        this.assign(param.of, args ? { kind: "list", items: args.slice(at) } : UNKNOWN, true);
      else this.assign(target, given ?? fallback, true);
    }
  }
}
