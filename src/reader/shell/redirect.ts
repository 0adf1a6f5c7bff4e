import type { Command, Redirected, Redirection } from "unbash";
import type { Context } from "../context.ts";
import { writeKnown } from "../tools/settings.ts";
import { concat, derive, known, literal, unknown, type Value } from "../value.ts";
import type { Expander, Streams } from "./interpreter.ts";
import { refuseSecretVariable } from "./printf.ts";
import { withVariable } from "./state.ts";

/** A file or socket that a descriptor writes to. */
interface Sink {
  path: Value;
  append: boolean;
  isStdout: boolean;
}

const DESCRIPTOR_PATH = /^\/(?:dev\/stderr|(?:dev|proc\/[^/]+)\/fd\/\d\d?)$/;
const SOCKET = /^\/dev\/(?:tcp|udp)\/([^/]*)\/(.*)$/s;

/** Contacts the host when the path is one of bash's own `/dev/tcp/HOST/PORT`, and returns the answer. */
function viaSocket(context: Context, path: Value): Value | undefined {
  const [, host, port] = SOCKET.exec(path.text) ?? [];
  return host === undefined ? undefined : context.connect(derive(path, host), Number(port) || undefined);
}

/** The redirections of one command: what they feed it, and where what it prints goes. */
export class Redirections {
  stdin: Value | undefined;
  usesSocket = false;
  private readonly expander: Expander;
  private readonly sinks: Sink[] = [];
  /** What goes to another descriptor may come back, as by a `2>&1` further out. */
  private stdout: "kept" | "diverted" | "gone" = "kept";
  private readonly feedsPipe: boolean;

  /** With `lasting`, as under a bare `exec`, the descriptors stay open for later commands. */
  constructor(expander: Expander, command: Command | Redirected, { stdin, pipe }: Streams, lasting = false) {
    this.expander = expander;
    this.feedsPipe = pipe?.node === command && pipe.feeds;
    let isFed = pipe?.node === command && pipe.isFed;
    const { variables } = expander.state;
    this.stdin = stdin;
    if (variables.size > 0) {
      this.stdin ??= variables.get("<0")?.values[0];
      this.duplicateOutput("1", true);
    }
    for (const node of command.redirects) {
      const named = node.descriptor?.type === "FileDescriptor" ? String(node.descriptor.value) : node.descriptor?.name;
      const [input, output] = this.open(node, named);
      if (input && (named ?? "0") === "0") {
        this.stdin = isFed && this.stdin && expander.shell.dialect.has("multios") ? concat([this.stdin, input]) : input;
        isFed = true;
      }
      // A descriptor other than the usual ones is opened for the commands inside a loop or a group to use.
      if (input && (lasting || named))
        expander.state = withVariable(expander.state, `<${named ?? 0}`, { values: [input] });
      if (output && (lasting || Number(named) > 2))
        expander.state = withVariable(expander.state, `>${named ?? 1}`, { values: [output] });
    }
  }

  /** Writes what the command printed, and returns what is left for the pipe or the terminal. */
  deliver(output: Value): Value {
    for (const { path, append, isStdout } of this.sinks) {
      const context = this.expander.context();
      const content = isStdout ? output : unknown("an error message", output.taint);
      context.absorb(output.taint);
      if (viaSocket(context, path)) context.finish();
      else if (append) context.write(path, { content, append });
      else writeKnown(context, path, () => known(content), content);
    }
    if (this.stdout === "kept" || (this.feedsPipe && this.expander.shell.dialect.has("multios"))) return output;
    return this.stdout === "gone" ? literal("") : unknown(undefined, output.taint);
  }

  private duplicateOutput(descriptor: string, isStdout: boolean): void {
    const path = this.expander.state.variables.get(`>${descriptor}`)?.values[0];
    if (path) this.sinks.push({ path, append: true, isStdout });
    this.usesSocket ||= path !== undefined && SOCKET.test(path.text);
  }

  private open(node: Redirection, named: string | undefined): [input?: Value, output?: Value] {
    const { expander } = this;
    if (node.type !== "Redirect") {
      const text =
        node.type === "HereDoc" ? expander.heredoc(node) : node.target ? expander.single(node.target) : literal("");
      if (text.taint) refuseSecretVariable(expander.context(), text);
      return [node.type === "HereDoc" ? text : { ...text, text: `${text.text}\n` }];
    }
    const { operator } = node;
    const fields = node.target ? expander.fields(node.target) : [];
    if (fields.length === 1) return this.openPath(fields[0] as Value, operator, named);
    // Bash refuses a target that expands to several words, and zsh uses them all.
    const opened = fields.map((path) => this.openPath(path, operator, named));
    const inputs = opened.flatMap(([input]) => input ?? []);
    return [inputs.length > 0 ? concat(inputs) : undefined, opened.at(-1)?.[1]];
  }

  private openPath(path: Value, operator: string, named: string | undefined): [input?: Value, output?: Value] {
    const isStdout = operator[0] === "&" || (operator[0] === ">" && (named ?? "1") === "1");
    const isDescriptor = operator.endsWith("&") && /^(\d+-?|-)$/.test(path.text);
    if (isStdout && !(isDescriptor ? path.text === "1" : path.text === "/dev/stdout"))
      this.stdout = isDescriptor || DESCRIPTOR_PATH.test(path.text) ? "diverted" : "gone";
    if (isDescriptor) {
      if (operator === ">&" && path.text !== "1") this.duplicateOutput(path.text, isStdout);
      return operator === "<&" ? [this.expander.state.variables.get(`<${path.text}`)?.values[0] ?? unknown()] : [];
    }
    if (path.text === "/dev/null" && operator[0] !== "<") return [];
    this.usesSocket ||= SOCKET.test(path.text);
    if (operator !== "<") this.sinks.push({ path, append: operator.endsWith(">>") || operator === "<>", isStdout });
    if (operator[0] !== "<") return [undefined, path];
    const context = this.expander.context();
    return [viaSocket(context, path) ?? context.read(path), operator === "<>" ? path : undefined];
  }
}
