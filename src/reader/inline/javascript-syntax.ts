// From JavaScript's syntax tree to the code that the evaluator reads.
import type { AnyNode, Options, Parser } from "acorn";
import { javaScriptParser, typeScriptParser } from "../../platform/parsers.ts";
import type { Analysis } from "../analysis.ts";
import { SMALL_STRIDE } from "../limits.ts";
import { block, type Code, call, declare, either, member, name, other, repeat, test, text } from "./code.ts";

const OPTIONS: Options = {
  ecmaVersion: "latest",
  allowAwaitOutsideFunction: true,
  allowImportExportEverywhere: true,
  allowReturnOutsideFunction: true,
  allowHashBang: true,
};
const COMPARES = /^([<>]=?|[=!]==?|in|instanceof)$/;

type Child = AnyNode | null | undefined;

const all = (nodes: readonly Child[]): Code[] => nodes.map(translate);
const scoped = (...parts: Code[]): Code => ({ kind: "block", parts, isScope: true });
const load = (source: Child): Code => call(name("import"), translate(source));
const keyOf = (key: AnyNode, computed: boolean): Code =>
  !computed && "name" in key ? text(String(key.name)) : translate(key);

/** Functions and imports exist before the first statement runs. */
function statements(nodes: readonly AnyNode[]): Code[] {
  const isHoisted = (node: Child): boolean =>
    node?.type === "ExportNamedDeclaration"
      ? isHoisted(node.declaration)
      : /^(Function|Import)Declaration$/.test(node?.type ?? "");
  return all([...nodes.filter(isHoisted), ...nodes.filter((node) => !isHoisted(node))]);
}

function binary(operator: string, left: Code, right: Code): Code {
  if (/^(\|\||&&|\?\?)$/.test(operator)) return either(left, right);
  return COMPARES.test(operator) ? test(left, right) : { kind: "operator", operator, left, right };
}

const childrenOf = (node: AnyNode): AnyNode[] =>
  Object.values(node)
    .flat()
    .filter((child): child is AnyNode => typeof child?.type === "string");

function translate(node: Child): Code {
  if (!node) return other();
  switch (node.type) {
    case "Identifier":
      return name(node.name);
    case "Literal":
      return node.regex ? other() : text(String(node.value ?? ""));
    case "TemplateLiteral":
      return {
        kind: "template",
        parts: node.quasis.flatMap(({ value, tail }, at) => [
          text(value.cooked ?? value.raw),
          tail ? text("") : translate(node.expressions[at]),
        ]),
      };
    case "TaggedTemplateExpression":
      return call(translate(node.tag), translate(node.quasi));
    case "MemberExpression":
      return { kind: "member", of: translate(node.object), key: keyOf(node.property, node.computed) };
    case "MetaProperty":
      return name(`${node.meta.name}.${node.property.name}`);
    case "CallExpression":
    case "NewExpression":
      return call(translate(node.callee), ...all(node.arguments));
    case "ImportExpression":
      return load(node.source);
    case "ImportDeclaration":
      return block(
        load(node.source),
        ...node.specifiers.map((item) => {
          const module = load(node.source);
          const value: Code =
            item.type === "ImportSpecifier" ? { kind: "member", of: module, key: keyOf(item.imported, false) } : module;
          return declare(translate(item.local), value);
        }),
      );
    case "BinaryExpression":
    case "LogicalExpression":
      return binary(node.operator, translate(node.left), translate(node.right));
    case "UnaryExpression":
      return test(translate(node.argument));
    case "UpdateExpression":
      return { kind: "assign", target: translate(node.argument), value: call(name("Number")), declares: false };
    case "AssignmentExpression": {
      const [target, right] = [translate(node.left), translate(node.right)];
      const value = node.operator === "=" ? right : binary(node.operator.slice(0, -1), target, right);
      return { kind: "assign", target, value, declares: false };
    }
    case "AssignmentPattern":
      return declare(translate(node.left), translate(node.right));
    case "VariableDeclaration":
      return block(
        ...node.declarations.map(
          ({ id, init }): Code => ({
            kind: "assign",
            target: translate(id),
            value: init ? translate(init) : text(""),
            declares: node.kind !== "var",
          }),
        ),
      );
    case "ArrayExpression":
    case "ArrayPattern":
      return { kind: "list", items: all(node.elements) };
    case "ObjectExpression":
    case "ObjectPattern":
      return {
        kind: "record",
        entries: node.properties.map((item) =>
          item.type === "Property"
            ? [keyOf(item.key, item.computed), translate(item.value)]
            : [other(), translate(item)],
        ),
      };
    case "SpreadElement":
    case "RestElement":
      return { kind: "spread", of: translate(node.argument) };
    case "FunctionDeclaration":
    case "FunctionExpression":
    case "ArrowFunctionExpression": {
      const body = translate(node.body);
      const closure: Code = {
        kind: "function",
        params: all(node.params),
        body: node.expression ? { kind: "return", value: body } : body,
      };
      return node.type === "FunctionDeclaration" ? declare(translate(node.id), closure) : closure;
    }
    case "ClassDeclaration":
      return declare(translate(node.id), test(translate(node.superClass), translate(node.body)));
    case "ReturnStatement":
      return { kind: "return", value: translate(node.argument) };
    case "IfStatement":
    case "ConditionalExpression":
      return block(translate(node.test), either(translate(node.consequent), translate(node.alternate)));
    case "TryStatement":
    case "SwitchStatement":
      return either(...all(childrenOf(node)));
    case "CatchClause":
      return scoped(declare(translate(node.param), other()), translate(node.body));
    case "ForOfStatement":
    case "ForInStatement": {
      const target = translate(node.left.type === "VariableDeclaration" ? node.left.declarations[0]?.id : node.left);
      const over =
        node.type === "ForInStatement"
          ? call(member(name("Object"), "keys"), translate(node.right))
          : translate(node.right);
      return scoped({ kind: "loop", target, over, body: translate(node.body) });
    }
    case "ForStatement":
      return scoped(translate(node.init), repeat(...all([node.test, node.update, node.body])));
    case "WhileStatement":
    case "DoWhileStatement":
      return repeat(translate(node.test), translate(node.body));
    case "WithStatement":
      return call(name("with"), translate(node.object), translate(node.body));
    case "Program":
      return block(...statements(node.body));
    case "BlockStatement":
      return scoped(...statements(node.body));
    case "ExportAllDeclaration":
      return load(node.source);
    case "ExportNamedDeclaration":
      return node.source ? load(node.source) : block(...all(childrenOf(node)));
    case "ExpressionStatement":
    case "SequenceExpression":
    case "AwaitExpression":
    case "ChainExpression":
      return block(...all(childrenOf(node)));
    default:
      // TypeScript's `import a = require("a")`.
      if (/^TSExternalModuleReference/.test(node.type)) return load(childrenOf(node)[0]);
      // TypeScript's `as`, `!` and `satisfies` leave a value as it is.
      if (/^TS(As|NonNull|Satisfies)/.test(node.type)) return translate(childrenOf(node)[0]);
      return (/Statement|Case|Default/.test(node.type) ? test : other)(...all(childrenOf(node)));
  }
}

function parseWith(parser: typeof Parser, source: string, options: Partial<Options>): AnyNode | undefined {
  try {
    return parser.parse(source, { ...OPTIONS, ...options });
  } catch {
    // A syntax error, or a stack that ran out, which the TypeScript parser reports in its own ways.
    return undefined;
  }
}

/** Node runs TypeScript too, so a file's name does not tell which it is. */
export function parseJavaScript(source: string, fault: () => void, analysis: Analysis): Code {
  let program = parseWith(javaScriptParser(), source, {});
  if (!program) {
    // This parser backtracks, so even a short text is read under the deadline.
    analysis.spend(SMALL_STRIDE);
    program = parseWith(typeScriptParser(), source, { sourceType: "module", locations: true });
  }
  if (!program) fault();
  return translate(program);
}
