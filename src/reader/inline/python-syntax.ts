// From Python's syntax tree to the code that the evaluator reads.
import type { Tree } from "@lezer/common";
import { pythonParser } from "../../platform/parsers.ts";
import { PastLimit } from "../limits.ts";
import { block, type Code, call, declare, either, member, name, other, repeat, test, text } from "./code.ts";

interface Node {
  type: string;
  from: number;
  to: number;
  children: Node[];
}

const ESCAPES: Record<string, string> = { n: "\n", t: "\t", r: "\r", "\n": "", "\\": "\\", "'": "'", '"': '"' };
const COMPARES = /^([<>=!]=?|in|not|is)$/;
/** Punctuation and keywords, which are named as they are written. */
const isToken = ({ type }: Node): boolean => !/^[A-Z]/.test(type) || type.endsWith("Op");

const unescaped = (raw: string): string =>
  raw.replace(
    /\\(?:x([\da-f]{2})|u([\da-f]{4})|U0000([\da-f]{4})|([0-7]{1,3})|(.))/gis,
    (all, x, u, long, octal, one) =>
      one ? (ESCAPES[one] ?? all) : String.fromCharCode(Number.parseInt(x ?? u ?? long ?? octal, octal ? 8 : 16)),
  );

function splitAt(nodes: readonly Node[], ...types: string[]): Node[][] {
  const groups: Node[][] = [[]];
  for (const node of nodes) {
    if (types.includes(node.type)) groups.push([]);
    else groups.at(-1)?.push(node);
  }
  return groups;
}

const commaSeparated = (nodes: readonly Node[]): Node[][] => splitAt(nodes, ",").filter((group) => group.length > 0);

class Translator {
  private readonly source: string;
  /** Names that a `global` or `nonlocal` statement has mentioned. */
  private readonly shared = new Set<string>();

  constructor(source: string) {
    this.source = source;
  }

  code(node: Node | undefined): Code {
    if (!node) return other();
    const { children } = node;
    const inner = children.slice(1, -1);
    switch (node.type) {
      case "VariableName":
        return name(this.text(node).normalize("NFKC"));
      case "Number":
      case "Boolean":
        return text(this.text(node));
      case "None":
        return text("");
      case "String":
      case "FormatString":
        return this.string(node);
      case "ContinuedString":
        return { kind: "template", parts: this.parts(children) };
      case "MemberExpression": {
        const [of, last] = [this.code(children[0]), children.at(-1) as Node];
        if (last.type === "PropertyName") return member(of, this.text(last).normalize("NFKC"));
        const key = this.sequence(last.children.slice(1, -1));
        return last.children[1]?.type === "Slice" ? call(member(of, "slice"), key) : { kind: "member", of, key };
      }
      case "CallExpression":
        return call(this.code(children[0]), ...this.arguments(children[1]?.children.slice(1, -1) ?? []));
      case "BinaryExpression":
        return this.binary(this.text(children[1] as Node), this.code(children[0]), this.code(children.at(-1)));
      case "ConditionalExpression":
        return block(this.code(children[2]), either(this.code(children[0]), this.code(children[4])));
      case "ParenthesizedExpression":
        return this.sequence(inner);
      case "ArrayExpression":
      case "TupleExpression":
      case "SetExpression":
        return { kind: "list", items: commaSeparated(inner).map((group) => this.item(group)) };
      case "DictionaryExpression":
        return { kind: "record", entries: commaSeparated(inner).map((group) => this.entry(group)) };
      case "ComprehensionExpression":
      case "ArrayComprehensionExpression":
      case "SetComprehensionExpression":
        return this.comprehension(inner);
      case "DictionaryComprehensionExpression":
        return other(this.comprehension(inner));
      case "LambdaExpression":
        return this.function(children[1], { kind: "return", value: this.code(children.at(-1)) });
      case "AssignStatement":
      case "NamedExpression": {
        const groups = splitAt(
          children.filter(({ type }) => type !== "TypeDef"),
          "AssignOp",
        );
        return groups.map((group) => this.sequence(group)).reduceRight((value, target) => this.assign(target, value));
      }
      case "UpdateStatement": {
        const target = this.code(children[0]);
        const operator = this.text(children[1] as Node).slice(0, -1);
        return this.assign(target, this.binary(operator, target, this.sequence(children.slice(2))));
      }
      case "ScopeStatement":
        for (const child of children) this.shared.add(this.text(child));
        return other();
      case "ImportStatement":
        return this.imports(this.text(node));
      case "FunctionDefinition": {
        const [title, params] = children.filter(({ type }) => type === "VariableName" || type === "ParamList");
        return declare(this.code(title), this.function(params, this.code(children.at(-1))));
      }
      case "ClassDefinition":
        return declare(this.code(children[1]), {
          kind: "block",
          parts: [other(...this.parts(children.at(-1)?.children ?? []))],
          isScope: true,
        });
      case "ReturnStatement":
        return { kind: "return", value: this.sequence(children.slice(1)) };
      case "YieldStatement":
        return { kind: "return", value: { kind: "list", items: this.parts(children) } };
      case "PrintStatement":
        return call(name("print"), ...this.parts(children));
      case "ForStatement": {
        const [, head = []] = splitAt(children, "for", "Body");
        const [body, ...others] = children.filter(({ type }) => type === "Body");
        return block(this.loop(head, this.code(body)), either(...this.parts(others)));
      }
      case "WhileStatement":
        return repeat(...this.parts(children));
      case "WithStatement": {
        const items = commaSeparated(children.slice(0, -1)).map((group) => this.parts(group));
        return block(
          ...items.map(([value = other(), target]) => (target ? this.assign(target, value) : value)),
          this.code(children.at(-1)),
        );
      }
      case "IfStatement":
      case "TryStatement":
      case "MatchBody":
        return either(...this.parts(children));
      case "Script":
      case "Body":
      case "ExpressionStatement":
      case "AwaitExpression":
        return block(...this.parts(children));
      case "UnaryExpression":
        return /^-\d+$/.test(this.text(node)) ? text(this.text(node)) : test(...this.parts(children));
      default:
        return (/Statement|Clause/.test(node.type) ? test : other)(...this.parts(children));
    }
  }

  private text({ from, to }: Node): string {
    return this.source.slice(from, to);
  }

  private parts(nodes: readonly Node[]): Code[] {
    return nodes.filter((node) => !isToken(node)).map((node) => this.code(node));
  }

  private item(group: readonly Node[]): Code {
    const code = this.code(group.at(-1));
    return group[0]?.type === "*" ? { kind: "spread", of: code } : code;
  }

  /** One expression, or several with commas, which make a tuple. */
  private sequence(nodes: readonly Node[]): Code {
    if (!nodes.some(({ type }) => type === ",")) return this.item(nodes);
    return { kind: "list", items: commaSeparated(nodes).map((group) => this.item(group)) };
  }

  private entry([key, ...rest]: Node[]): [Code, Code] {
    const value = this.code(rest.at(-1));
    if (key?.type === "**") return [other(), { kind: "spread", of: value }];
    return [key && rest[0]?.type === "AssignOp" ? text(this.text(key)) : this.code(key), value];
  }

  private arguments(nodes: readonly Node[]): Code[] {
    if (nodes.some(({ type }) => type === "for")) return [this.comprehension(nodes)];
    const groups = commaSeparated(nodes);
    const keywords = groups.filter(([first, second]) => first?.type === "**" || (second && this.text(second) === "="));
    const positional = groups.filter((group) => !keywords.includes(group)).map((group) => this.item(group));
    if (keywords.length === 0) return positional;
    return [...positional, { kind: "record", entries: keywords.map((group) => this.entry(group)) }];
  }

  private binary(operator: string, left: Code, right: Code): Code {
    if (operator === "and" || operator === "or") return either(left, right);
    return COMPARES.test(operator) ? test(left, right) : { kind: "operator", operator, left, right };
  }

  private assign(target: Code, value: Code): Code {
    return { kind: "assign", target, value, declares: target.kind !== "name" || !this.shared.has(target.name) };
  }

  /** `head` is `TARGET in SOURCE`, which in a comprehension may go on with `if TEST`. */
  private loop(head: readonly Node[], body: Code): Code {
    const [target = [], source = [], ...tests] = splitAt(head, "in", "if");
    return {
      kind: "loop",
      target: this.sequence(target),
      over: this.sequence(source),
      body: block(...this.parts(tests.flat()), body),
    };
  }

  private comprehension(nodes: readonly Node[]): Code {
    const [result = [], ...clauses] = splitAt(nodes, "for");
    const parts = this.parts(result);
    const loops = clauses.reduceRight(
      (body, clause, at): Code => {
        const loop = this.loop(clause, body);
        return at === 0 ? loop : { kind: "member", of: loop, key: other() };
      },
      parts.length === 1 ? block(...parts) : other(...parts),
    );
    return { kind: "block", parts: [loops], isScope: true };
  }

  private function(list: Node | undefined, body: Code): Code {
    const nodes = list?.children.filter(({ type }) => !["(", ")", "TypeDef"].includes(type)) ?? [];
    const params = commaSeparated(nodes)
      .filter((group) => group.some(({ type }) => type === "VariableName"))
      .map((group) => (group.length > 2 ? declare(this.code(group[0]), this.code(group[2])) : this.item(group)));
    return { kind: "function", params, body };
  }

  private string(node: Node): Code {
    const [opening = "", prefix = "", quote = ""] = /^(\w*)('''|"""|.)/.exec(this.text(node)) ?? [];
    const piece = (from: number, to: number): Code => {
      const raw = this.source.slice(from, to);
      const plain = node.type === "FormatString" ? raw.replace(/([{}])\1/g, "$1") : raw;
      return text(/r/i.test(prefix) ? plain : unescaped(plain));
    };
    const parts: Code[] = [];
    let at = node.from + opening.length;
    for (const field of node.children.filter(({ type }) => type === "FormatReplacement")) {
      const [value = other(), ...format] = this.parts(field.children);
      parts.push(piece(at, field.from), block(...format, value));
      at = field.to;
    }
    const last = piece(at, node.to - quote.length);
    return parts.length === 0 ? last : { kind: "template", parts: [...parts, last] };
  }

  private imports(statement: string): Code {
    const plain = statement.replace(/#.*|[()\\]/g, " ").normalize("NFKC");
    const [, from, names = ""] = /^(?:from\s*(\S+)\s+)?import\b(.*)$/s.exec(plain) ?? [];
    const load = (module: string): Code => call(name("import"), text(module));
    const bindings = names.split(",").map((item) => {
      const [path = "", , alias] = item.trim().split(/\s+/);
      if (path === "*") return call(name("import*"), load(from ?? ""));
      if (from) return declare(name(alias ?? path), member(load(from), path));
      const bound = alias ? path : (path.split(".")[0] ?? "");
      return declare(name(alias ?? bound), load(bound));
    });
    return block(...bindings);
  }
}

function visit(source: string, visitor: Parameters<Tree["iterate"]>[0]): void {
  const parser = pythonParser();
  try {
    parser.parse(source).iterate(visitor);
  } catch (error) {
    // The parser's recovery from a long run of syntax errors can leave a tree that cannot be walked.
    throw error instanceof TypeError ? new PastLimit("its Python has too many syntax errors") : error;
  }
}

/** `x = [1]; for i in x: …` is a slip that Python refuses to run. It is read as it was meant. */
const BLOCK_AFTER_SEMICOLON = /;[ \t]*(?=(?:for|if|while|with|try|def|class)\b.*:)/g;

export function parsePython(written: string, fault: () => void): Code {
  const { code, isFaulty } = translate(written);
  if (!isFaulty) return code;
  const mended = written.replace(BLOCK_AFTER_SEMICOLON, "\n");
  const meant = mended === written ? undefined : translate(mended);
  if (meant && !meant.isFaulty) return meant.code;
  fault();
  return code;
}

function translate(written: string): { code: Code; isFaulty: boolean } {
  const top: Node = { type: "", from: 0, to: 0, children: [] };
  const open = [top];
  let isFaulty = false;
  // The grammar fails at a `yield` that has no value.
  const source = written.replace(/^([ \t]+yield)[ \t]*(?=#|$)/gm, "$1 0");
  visit(source, {
    enter({ name: type, from, to, type: { isError } }) {
      const node = { type: isError ? "Error" : type, from, to, children: [] };
      // The grammar takes the point in `1.` for a member that has no name.
      isFaulty ||= isError && !(from === to && /\d\.$/.test(source.slice(from - 2, from)));
      if (type !== "Comment") open.at(-1)?.children.push(node);
      open.push(node);
    },
    leave: () => void open.pop(),
  });
  return { code: new Translator(source).code(top.children[0]), isFaulty };
}
