// Secrets that leave the machine: in an address, a request, a post, a search or another tool's input.
import type { Effect } from "../../core/effect.ts";
import { isLoopback, parseAddress } from "../../core/scope/address.ts";
import { describeSecret, type Secret } from "../../secrets/secret.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { MAX_TEXT } from "../limits.ts";
import { known } from "../value.ts";
import { runAt, type SecretReading } from "./reading.ts";

/** What stands before a credential that is used to sign in: a header, a flag, or the user's name in an address. */
const SIGN_IN =
  /(?:(?:authorization|api[-_]?key|token|auth|cookie)["']?\s*:\s*["']?(?:\w{1,16}[ =])?|\s(?:-u|--user)[ =]?["']?(?:[^\s:]{0,128}:)?|\s(?:-p|-a|--(?:[\w-]{0,20}-)?(?:password|token|api-key|bearer))[ =]?["']?|(?:password|api_key|token)=["'])$/i;
const IN_AUTHORITY = /[a-z][a-z\d+]{0,20}:\/\/[^\s/@]{0,128}$/i;
/** Commands whose whole purpose is to hand a secret to a service that keeps it. */
const STORES_IT = /^(?:secrets?|secretsmanager|keyvault|ssm|kv|env|variables?|login|config:set)$/;
const POSTS = /issue|comment|pull|gist|review|release|discussion|message|post|send|mail|tweet/i;

/** `api.openai.com` is the service of `OPENAI_API_KEY`. */
function isOwnService({ name, file = "" }: Secret, host: string): boolean {
  const owner = (host.split(".").at(-2) ?? "").replace(/apis$|^amazon(?=aws)|js$/, "");
  return (
    owner !== "" &&
    `${name} ${file}`
      .toLowerCase()
      .split(/[^a-z\d]+/)
      .includes(owner)
  );
}

function signsInWith(text: string, start: number, end: number, host: string): boolean {
  const before = text.slice(Math.max(0, start - 200), start);
  const authority = IN_AUTHORITY.exec(before)?.[0];
  if (authority === undefined) return SIGN_IN.test(before);
  return parseAddress(`${authority}x${/^\S*/.exec(text.slice(end, end + 300))?.[0]}`).host === host;
}

/** The text of the files that a command reads. A secret file is never read here: its name has tainted the command. */
function filesReadBy(
  { effects, scope, world, written }: Analysis,
  by: number | undefined,
  stdinFile?: string,
): string[] {
  const paths = effects.flatMap((effect) =>
    effect.kind === "read" && effect.by === by && !effect.how && effect.target.kind === "path"
      ? effect.target.path
      : [],
  );
  return [...paths.slice(0, 20), ...(stdinFile ? [stdinFile] : [])]
    .filter((path) => !scope.secret(path))
    .map((path) => written.get(path)?.text ?? world.text(path, MAX_TEXT) ?? "");
}

/** What an encoder prints is unknown, so there the commands that feed the pipe stand for it. */
function inputOf({ command }: SecretReading, { stdin, span }: Frame): string {
  if (!stdin || !span || known(stdin) !== undefined) return stdin?.text ?? "";
  const before = command.slice(Math.max(0, span.start - 16_384), span.start);
  return `${stdin.text}\n${before.split(/;|&&|\|\||(?<![|\\])\n/).at(-1)}`;
}

const hostsOf = (effects: Effect[], by: number | undefined): (string | null)[] =>
  effects.flatMap((effect) => (effect.kind === "connect" && effect.by === by ? [effect.host] : []));

export function readSends(reading: SecretReading, tool: string): void {
  const { analysis } = reading;
  const { effects } = analysis;
  const isOtherTool = tool === "web_search" || tool.startsWith("mcp__") || effects.some(isUnfamiliar);
  if (isOtherTool && analysis.sends.length === 0) readToolInput(reading, tool);
  readWords(reading);
  for (const { recipient, frame } of analysis.sends) {
    const run = runAt(analysis, frame.by);
    const hosts = hostsOf(effects, frame.by);
    const isHost = hosts.length > 0;
    const isForge = changesForge(effects, frame.by);
    const storesIt = !isHost && run?.command?.words.slice(1, 4).some((word) => STORES_IT.test(word ?? ""));
    const words = reading.wordsOf(frame);
    const texts = [words, inputOf(reading, frame), ...filesReadBy(analysis, frame.by, frame.stdin?.file)];
    const found = texts.flatMap((text) =>
      reading
        .secrets()
        .find(text)
        .map((each) => ({ ...each, text })),
    );
    const leaked = found.find(({ text, start, end, secret }) => {
      if (storesIt || (isHost && hosts.every((host) => isOwnService(secret, host ?? "")) && !POSTS.test(words)))
        return false;
      return !(text === words && run && !isForge && signsInWith(text, start, end, recipient));
    });
    const { secret } = leaked ?? found[0] ?? {};
    if (secret && leaked) reading.state("send secret", `sends ${describeSecret(secret)} to ${recipient}`, frame);
    else if (secret) reading.state("change secret", `gives ${describeSecret(secret)} to ${recipient}`, frame);
  }
}

/** A signed-in tool passes its words on to its service, and git keeps a message, whether or not a table says so. */
function readWords(reading: SecretReading): void {
  const { effects, sends } = reading.analysis;
  const seen = new Set(sends.map(({ frame }) => frame.by));
  for (const effect of [...effects]) {
    const isService = effect.kind === "service" && effect.hosts.length > 0 && effect.credentials.length > 0;
    const keepsMessage = effect.kind === "git" && effect.git === "ref";
    if (!(isService || keepsMessage) || effect.by === undefined || seen.has(effect.by)) continue;
    seen.add(effect.by);
    const [found] = reading.secrets().find(reading.wordsOf(effect));
    if (!found) continue;
    const where = effect.kind === "service" ? effect.name : "git's history";
    const act = changesForge(effects, effect.by) ? "send secret" : "change secret";
    reading.state(act, `puts ${describeSecret(found.secret)} into what goes to ${where}`, effect);
  }
}

const changesForge = (effects: Effect[], by: number | undefined): boolean =>
  effects.some((effect) => effect.by === by && effect.kind === "change" && effect.resource === "forge");

const isUnfamiliar = (effect: Effect): boolean => effect.kind === "use" && effect.resource === "unfamiliar-tool";

function readToolInput(reading: SecretReading, tool: string): void {
  const [found] = reading.secrets().find(reading.input);
  if (!found) return;
  const secret = describeSecret(found.secret);
  const { effects } = reading.analysis;
  const name = tool.slice(0, 100);
  const isLocal = effects.some((effect) => effect.kind === "connect" && isLoopback(effect.host));
  if (tool === "web_search") reading.state("change secret", `puts ${secret} into a web search`);
  else if (POSTS.test(name.replace(/^mcp__.+?__/, "")) && !isLocal && effects.some((effect) => "resource" in effect)) {
    reading.state("send secret", `posts ${secret} through ${name}`);
  } else reading.state("change secret", `gives ${secret} to ${name}`);
}
