// Secrets that leave the machine: in an address, a request, a post, a search or another tool's input.
import type { Effect } from "../../core/effect.ts";
import { isLoopback, parseAddress } from "../../core/scope/address.ts";
import { anyOf, nameOf } from "../../core/scope/paths.ts";
import { describeSecret, type Occurrence, type Secret } from "../../secrets/secret.ts";
import type { Analysis, Frame } from "../analysis.ts";
import { MAX_TEXT } from "../limits.ts";
import { known } from "../value.ts";
import { runAt, type SecretReading } from "./reading.ts";

/** What stands before a credential that is used to sign in. */
const SIGN_IN = anyOf(
  [
    // A header, also as a key in code. `{"token": …}` is a body.
    /(?:(?:authorization|-key|-token)["']|authorization|api[-_]?key|token|auth|cookie)\s*:\s*["']?(?:\w{1,16}[ =])?$/,
    /\s(?:-u|--user)[ =]?["']?(?:[^\s:]{0,128}:)?$/,
    /\s(?:-p|-a|--(?:[\w-]{0,20}-)?(?:password|token|api-key|bearer))[ =]?["']?$/,
    // A variable or an argument in code.
    /(?:password|key|token|secret) ?= ?["']$/,
  ],
  "i",
);
const IN_AUTHORITY = /[a-z][a-z\d+]{0,20}:\/\/[^\s/@]{0,128}$/i;
/** Commands whose whole purpose is to hand a secret to a service that keeps it. */
const STORES_IT = /^(?:secrets?|secretsmanager|keyvault|ssm|kv|env|variables?|login|config:set)$/;
const SCRIPT = /\.(?:py|[cm]?[jt]s|rb|php|pl)$/;
const MAX_FILES = 20;
const FORGE_POST = /\/(?:issues|comments|pulls|gists|merge_requests|notes|graphql)\b/;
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

function signsInWith(text: string, { start, end }: Occurrence, host: string): boolean {
  const before = text.slice(Math.max(0, start - 200), start);
  const authority = IN_AUTHORITY.exec(before)?.[0];
  if (authority === undefined) return SIGN_IN.test(before);
  return parseAddress(`${authority}x${/^\S*/.exec(text.slice(end, end + 300))?.[0]}`).host === host;
}

/** The files that a command reads. A secret file is left out: its name has tainted the command. */
function filesReadBy({ effects, scope }: Analysis, { by, stdin }: Frame): string[] {
  const paths = effects.flatMap((effect) =>
    effect.kind === "read" && effect.by === by && !effect.how && effect.target.kind === "path"
      ? effect.target.path
      : [],
  );
  return [...paths.slice(0, MAX_FILES), ...(stdin?.file ? [stdin.file] : [])].filter((path) => !scope.secret(path));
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
    const given = secretsGivenTo(reading, recipient, frame);
    const { secret, isLeaked } = given.find((each) => each.isLeaked) ?? given[0] ?? {};
    if (!secret) continue;
    const what = `${describeSecret(secret)} to ${reading.secrets().mask(recipient)}`;
    reading.state(isLeaked ? "send secret" : "change secret", `${isLeaked ? "sends" : "gives"} ${what}`, frame);
  }
}

/** A secret is not leaked when it signs in, goes to its own service, or is handed to a service that keeps secrets. */
function secretsGivenTo(
  reading: SecretReading,
  recipient: string,
  frame: Frame,
): { secret: Secret; isLeaked: boolean }[] {
  const { analysis } = reading;
  const { effects, written, world } = analysis;
  const run = runAt(analysis, frame.by);
  const hosts = hostsOf(effects, frame.by);
  const words = reading.wordsOf(frame);
  const input = inputOf(reading, frame);
  const storesIt = hosts.length === 0 && run?.command?.words.slice(1, 4).some((word) => STORES_IT.test(word ?? ""));
  const maySignIn = run !== undefined && !changesForge(effects, frame.by);
  // As in `python3 - <<EOF`.
  const readsCode = (run?.argv ?? []).slice(1).every((word) => word === "-");
  const goesHome = (secret: Secret): boolean =>
    hosts.length > 0 && hosts.every((host) => isOwnService(secret, host ?? "")) && !FORGE_POST.test(words);
  const secretsIn = (text: string, isExcused: (found: Occurrence) => boolean = () => false) =>
    reading
      .secrets()
      .find(text)
      .map((found) => ({ secret: found.secret, isLeaked: !storesIt && !goesHome(found.secret) && !isExcused(found) }));
  // What a script does with a key that it holds is not certain.
  const isScript = (path: string): boolean => SCRIPT.test(path) && path.endsWith(nameOf(run?.argv[1] ?? "/"));
  return [
    ...secretsIn(words, (found) => maySignIn && signsInWith(words, found, recipient)),
    ...secretsIn(input, (found) => maySignIn && readsCode && signsInWith(input, found, recipient)),
    ...filesReadBy(analysis, frame).flatMap((path) =>
      secretsIn(written.get(path)?.text ?? world.text(path, MAX_TEXT) ?? "", () => isScript(path)),
    ),
  ];
}

/** A signed-in tool passes its words on to its service, and git keeps a message, whether or not a table says so. */
function readWords(reading: SecretReading): void {
  const { effects, sends } = reading.analysis;
  const seen = new Set(sends.map(({ frame }) => frame.by));
  for (const effect of effects) {
    const isService = effect.kind === "service" && effect.hosts.length > 0 && effect.credentials.length > 0;
    const keepsMessage = effect.kind === "git" && effect.git === "ref";
    if (!(isService || keepsMessage) || effect.by === undefined || seen.has(effect.by)) continue;
    seen.add(effect.by);
    const [found] = reading.secrets().find(reading.wordsOf(effect));
    if (!found) continue;
    const where = effect.kind === "service" ? effect.name : "git's history";
    const act = changesForge(effects, effect.by) ? "send secret" : "change secret";
    reading.state(act, `gives ${describeSecret(found.secret)} to ${where}`, effect);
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
