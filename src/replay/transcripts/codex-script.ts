// Newer models call Codex's tools from a script. Where only the script was recorded, its calls are read from its text.
import { type AnyNode, parse } from "acorn";

/** Thrown for a value that only running the script would give. */
class Computed extends Error {}

type Constants = Map<string, unknown>;

function valueOfNode(node: AnyNode, constants: Constants): unknown {
  if (node.type === "Literal") return node.value;
  if (node.type === "TemplateLiteral" && node.expressions.length === 0) return node.quasis[0]?.value.cooked;
  if (node.type === "Identifier" && constants.has(node.name)) return constants.get(node.name);
  if (node.type === "ArrayExpression") return node.elements.map((each) => each && valueOfNode(each, constants));
  if (node.type !== "ObjectExpression") throw new Computed();
  return Object.fromEntries(
    node.properties.map((property) => {
      if (property.type !== "Property" || property.computed) throw new Computed();
      const { key, value } = property;
      return [key.type === "Identifier" ? key.name : valueOfNode(key, constants), valueOfNode(value, constants)];
    }),
  );
}

function literal(node: AnyNode | null | undefined, constants: Constants): unknown {
  try {
    return node ? valueOfNode(node, constants) : {};
  } catch {
    return undefined;
  }
}

function toolOf(callee: AnyNode): string | undefined {
  if (callee.type !== "MemberExpression" || callee.computed) return undefined;
  const { object, property } = callee;
  const isTools = object.type === "Identifier" && object.name === "tools";
  return isTools && property.type === "Identifier" ? property.name : undefined;
}

/** The `tools.NAME(input)` calls in a script, in order. An input that is computed is undefined. */
export function callsInScript(script: string): { name: string; input: unknown }[] {
  const calls: { name: string; input: unknown }[] = [];
  const constants: Constants = new Map();

  function visit(node: AnyNode): void {
    if (node.type === "VariableDeclaration" && node.kind === "const") {
      for (const { id, init } of node.declarations) {
        const value = init ? literal(init, constants) : undefined;
        if (id.type === "Identifier" && value === undefined) constants.delete(id.name);
        else if (id.type === "Identifier") constants.set(id.name, value);
      }
    } else if (node.type === "CallExpression") {
      const name = toolOf(node.callee);
      if (name !== undefined) calls.push({ name, input: literal(node.arguments[0], constants) });
    }
    for (const child of Object.values(node).flat()) if (typeof child?.type === "string") visit(child);
  }

  try {
    visit(parse(script, { ecmaVersion: "latest", sourceType: "module", allowReturnOutsideFunction: true }));
  } catch {
    // A script that does not parse made no calls.
  }
  return calls;
}
