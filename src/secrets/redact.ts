// The one masking step for all that Vanta writes, shows or exports. It puts a `*` for each character, so that offsets
// into the text still fit, and errs towards masking. Every pattern starts at a fixed word and repeats without choice,
// or within a bound, which keeps the time linear in the text.
import { secretAt } from "../core/scope/secrets.ts";
import { RecentMap } from "../platform/recent.ts";
import { MARKER_OPENING, type Occurrence } from "./secret.ts";
import { MORE_TOKENS, PRIVATE_KEY, tokensIn, URL_PASSWORD, URL_TOKEN, WEBHOOK } from "./shapes.ts";
import { ValueIndex } from "./value-index.ts";

const MAX_VALUES = 20_000;
const SOME_SECRET = { name: "a secret" };
const knownValues = new ValueIndex();

/** From now on this value is masked in every project's records, even after its file has gone. */
export function alwaysRedact(value: string): void {
  if (knownValues.size < MAX_VALUES) knownValues.add(value, SOME_SECRET);
}

const secretArguments = new RecentMap<string, string[]>(64);

/** They are masked in this command only. Otherwise an agent could hide any text by first passing it as a password. */
export function noteSecretArguments(command: string, values: string[]): void {
  secretArguments.set(command, values.filter((value) => value !== "").slice(0, MAX_REPEATED));
}

function argumentRanges(text: string): Range[] {
  return (secretArguments.get(text) ?? []).flatMap((value) => {
    const start = text.lastIndexOf(value);
    return start < 0 ? [] : [[start, start + value.length] satisfies Range];
  });
}

/** A stranger's `.env` could hold a whole command, so a value with spaces counts only where it is quoted or assigned. */
const couldRun = (text: string, { start, end }: Occurrence): boolean =>
  /[ \t]/.test(text.slice(start, end)) && !/["'=]/.test(text[start - 1] ?? "");

/** What a program is given to store or to sign in with, whatever it looks like. */
const WORD = String.raw`"[^"\n]{1,4096}"|'[^'\n]{1,4096}'|[^\s;|&<>]{1,4096}`;
const TAKES_SECRET_INPUT = String.raw`[^\n;|&]{0,256}?(?:--password-stdin|--with-token|--passphrase-fd|\bsecrets? (?:set|put|create|add|versions add)\b|\benv add\b|\bsudo -S\b|\bchpasswd\b)`;

/** A cheap test that must pass first, and a pattern that ends with its one group, the secret. */
const SHAPES: [hint: RegExp, pattern: RegExp][] = [
  [/[_.-]|A[KS]IA|AIza/, MORE_TOKENS],
  [/eyJ/, /(?:(?<![\w-])|(?<=\\[nrt]))eyJ(?=[\w-]{8,512}\.eyJ)([\w-]+(?:\.[\w-]{6,}){0,2})/g],
  [
    />/,
    new RegExp(
      String.raw`\b(?:echo|printf)(?: +-\w+)? +(${WORD})(?= *>>? *\S{0,256}(?:token|secret|password|\.key)(?:\.txt)?(?![^\s;&|]))`,
      "g",
    ),
  ],
  [/<\/pass/, /<pass(?:word|phrase)>([^\s<]{1,256})(?=<)/g],
  [/PRIVATE KEY/, PRIVATE_KEY],
  ...[URL_PASSWORD, URL_TOKEN, WEBHOOK].map((pattern): [RegExp, RegExp] => [/:\/\//, pattern]),
  [
    /\|/,
    new RegExp(
      String.raw`\b(?:echo|printf)(?: +-\w+| +["']?%s(?:\\n)?["']?)? +(${WORD})(?= *\|${TAKES_SECRET_INPUT})`,
      "g",
    ),
  ],
  [
    /<<</,
    new RegExp(
      String.raw`(?:--password-stdin|--with-token|\bsecrets? (?:set|put)\b|\benv add\b)[^\n;|&<]{0,256}<<< *(${WORD})`,
      "g",
    ),
  ],
];

const SECRET_WORD =
  "pass(?:word|wd|phrase)?|pwd|secret|token|credentials?|auth|authorization|cookie|signature|" +
  "(?:api|access|private|secret|signing|encryption|master|account|license)[_-]?key";
const SECRET_NAME = String.raw`(?:secret|token|passw(?:or)?d|api_?key)_\w{1,32}|(?:${SECRET_WORD}|[_-](?:key|pat|pw|salt|dsn))(?:_?\d{1,4})?|[?&](?:key|sig)`;
/** Names that only speak of a secret, or whose value is a program that runs. */
const ABOUT_A_SECRET =
  /(?:(?:ask|by|com)pass|_(?:file|path|dir|url|name|id|type|env|command|cmd|count|limit|length|ttl))$/i;
const QUOTE = String.raw`(?:\\?["'])?`;
const SCHEME = "(?:(?:bearer|basic|token|digest) +)?";

/** Each ends where a secret value starts. */
const LEADS = new RegExp(
  [
    // NAME=value, "name": "value", Header: value
    String.raw`(?<name>${SECRET_NAME})${QUOTE}\]?(?<sign>=(?!=)| ?: *| :?= +)${SCHEME}`,
    String.raw`(?<![\w-])--?(?!no-)(?:[a-z]{1,20}-){0,3}(?:${SECRET_WORD}|bearer) +(?!-)`,
    String.raw`\b(?:config|configure) set +[\w./:-]{0,64}(?:password|secret|token|_key) +(?!-)`,
    String.raw`\b(?:secrets?|variable) (?:set|create)\b[^\n;|&]{0,256}? (?:-b|--body|--value|--data)[ =]`,
    String.raw`--from-literal[ =]["']?[\w.-]{1,128}=|--secret-(?:string|binary|value)[ =]`,
    String.raw`\b(?:secrets set|env:set|config set --secret) +["']?[\w.:-]{1,128}["']? +(?!-)|\badd-authtoken +`,
    String.raw`\bsecret set\b[^\n;|&]{0,256}? -b(?=\S)|\b7z[az]?\b[^\n;|&]{0,256}? -p|\bmachine [^\n;|&]{1,256}? password +`,
    String.raw`\b(?:twine|sqlcmd)\b[^\n;|&]{0,256}? -p +|\bldap\w+\b[^\n;|&]{0,256}? -w +|\bopenssl enc\b[^\n;|&]{0,256}? -k +`,
    String.raw`(?<![\w-])-(?:store|key)pass +|\bredis-cli\b[^\n;|&]{0,256}? auth +`,
    String.raw`\bput-parameter\b[^\n;|&]{0,256}? --value[ =]`,
    String.raw`\b(?:htpasswd -\w{0,4}b\w{0,4} +\S{1,256} +\S{1,64} +|vault login +(?!-)|-pass(?:in|out)? +pass:)`,
    String.raw`\b(?:un)?zip\b[^\n;|&]{0,256}? -P +|\badd-\w{1,16}-password\b[^\n;|&]{0,256}? -w +`,
    String.raw`\bbearer +(?=[\w.~+/-]{0,64}\d|[\w.~+/-]{16})`,
    String.raw`\b(?:password|secret|token|key) is +(?=["']|\S{0,64}\d)`,
    String.raw`\b(?:identified by|password) +(?=')`,
    String.raw`\bcurl\b[^\n;|]{0,512}? (?:-u|-U|--user|--proxy-user)[ =]?["']?[^\s:'"]{0,128}:`,
    String.raw`\b(?:mysql\w{0,8}|mariadb)\b[^\n;|&]{0,256}? (?<glued>-p)`,
    String.raw`\b(?:sshpass|login|mongosh|mongo)\b[^\n;|&]{0,256}? -p +`,
    String.raw`\bredis-cli\b[^\n;|&]{0,256}? -a +`,
  ].join("|"),
  "gi",
);
const LEAD_HINT =
  /pass|pw|secret|token|credential|auth|cookie|sig|key|_pat|salt|dsn|bearer|identified|curl|mysql|maria|login|mongo|redis|variable|literal|parameter|zip|7z|env:set|twine|sqlcmd|ldap|openssl/i;

/** After these, every `NAME=value` is a secret, whatever the name. */
const STORES_SECRETS =
  /\b(?:secrets? (?:set|put|import)|kv (?:put|patch)|vault write|config:set|env:set|variables set)\b/;
const WRITTEN_FILE =
  /(?:>>? *|\b(?:tee(?: -a)?|(?:write|edit) file|apply patch to) +|"(?:file_?)?path": ?|\bsed\b[^\n;|&]{0,512} )["']?([^\s"';|&<>,]{1,256})/g;
const ANY_ASSIGNMENT = /(?:(?<![\w-])|(?<=\\n))[A-Za-z_][\w.-]{0,63}(?:=(?!=)|\\?": ?|: )/g;

const BARE_VALUE = /(?:\$\{[^\s}]{0,128}\}|[^\s'"`;|&<>()\\]|\\[^\s'"n])*/y;
const UNSPACED = /\S*/y;
const COOKIES = /(?:; [\w.-]{1,64}=[^\s'"`;|&<>()\\]*){0,64}/y;
const LONGEST_QUOTED_VALUE = 4096;
const NO_SECRET =
  /^(?:(?:true|false|null|none|undefined|string|str|yes|no|[01])[,.]?$|(?:~|\.\.?|\/(?:etc|home|users|root|run|tmp|var))\/)/i;

type Range = [start: number, end: number];

export const redact = (text: string): string => redactIn(text, fillsSecretStore(text));

/**
 * A replacer for `JSON.stringify`, for what a person is to decide on. It masks only what is a secret beyond doubt, and
 * so can hide nothing that would run.
 */
export const withoutSecrets = (_key: string, value: unknown): unknown =>
  typeof value === "string" ? mask(value, certainRanges(value)) : value;

/** A token's prefix stays readable. */
const TOKEN_PREFIX = /^(?:[A-Za-z]{2,10}(?:_(?:pat|live|test|v1))?[_.-]|A[KS]IA|AIza)/;

const certainRanges = (text: string): Range[] => [
  ...knownValues
    .find(text)
    .filter((found) => !couldRun(text, found))
    .map(({ start, end }): Range => [start, end]),
  ...tokensIn(text).map(
    ({ start, end }): Range => [start + (TOKEN_PREFIX.exec(text.slice(start, end))?.[0].length ?? 0), end],
  ),
];

/** `isAllSecret`: the text goes into a secret file or store. */
function redactIn(text: string, isAllSecret: boolean): string {
  let secrets = certainRanges(text).concat(argumentRanges(text));
  for (const [hint, pattern] of SHAPES) if (hint.test(text)) secrets = secrets.concat(shaped(text, pattern));
  if (LEAD_HINT.test(text)) secrets = secrets.concat(named(text));
  if (isAllSecret) secrets = secrets.concat(assigned(text));
  return secrets.length === 0 ? text : mask(text, secrets);
}

function fillsSecretStore(text: string): boolean {
  if (!/env|secret|credential|vars|netrc|kv |vault|:set|variables/.test(text)) return false;
  return STORES_SECRETS.test(text) || [...text.matchAll(WRITTEN_FILE)].some(([, path]) => secretAt(`/${path}`));
}

/** The value of every name. */
function assigned(text: string): Range[] {
  const found: Range[] = [];
  ANY_ASSIGNMENT.lastIndex = 0;
  for (let lead = ANY_ASSIGNMENT.exec(text); lead; lead = ANY_ASSIGNMENT.exec(text)) {
    const start = ANY_ASSIGNMENT.lastIndex;
    // A line of its own is a file's, where a `;` or a `&` is part of the value.
    const isLine = text[lead.index - 1] === "\n" && !/["']/.test(text[start] ?? "");
    const value: Range = isLine ? [start, endOf(UNSPACED, text, start)] : valueAt(text, start, "");
    if (/path|^(?:content|\w+_string)\b/.test(lead[0]) || NO_SECRET.test(text.slice(...value))) continue;
    ANY_ASSIGNMENT.lastIndex = Math.max(start, addLiterals(found, text, value));
  }
  return found;
}

function shaped(text: string, pattern: RegExp): Range[] {
  const found: Range[] = [];
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const value = match[1] ?? "";
    const quotes = /^["']/.test(value) ? 1 : 0;
    addLiterals(found, text, [pattern.lastIndex - value.length + quotes, pattern.lastIndex - quotes]);
  }
  return found;
}

/** No honest text has so many. Past this, all the rest is masked, which takes no time. */
const MAX_NAMED = 10_000;

/** The values of secret names, flags and headers. */
function named(text: string): Range[] {
  const found: Range[] = [];
  const openQuoteAt = quoteTracker(text);
  LEADS.lastIndex = 0;
  for (let lead = LEADS.exec(text); lead; lead = LEADS.exec(text)) {
    const value = valueAt(text, LEADS.lastIndex, openQuoteAt(LEADS.lastIndex));
    if (!leadsToSecret(text, lead, value)) continue;
    if (/^cookie/i.test(lead[0]) && /^["']$/.test(text[lead.index - 1] ?? ""))
      value[1] = endOf(COOKIES, text, value[1]);
    LEADS.lastIndex = Math.max(LEADS.lastIndex, addLiterals(found, text, value));
    if (found.length > MAX_NAMED) return [...found, [LEADS.lastIndex, text.length]];
  }
  return found;
}

function leadsToSecret(text: string, lead: RegExpExecArray, [start, end]: Range): boolean {
  const { name, sign, glued } = lead.groups ?? {};
  // mysql's -P is the port.
  if (glued === "-P" || NO_SECRET.test(text.slice(start, end))) return false;
  if (name === undefined) return true;
  if (text.startsWith(MARKER_OPENING, lead.index - 1) || text.startsWith(MARKER_OPENING, start)) return false;
  const before = text[lead.index - 1] ?? "";
  // On its own, PWD is the shell's folder.
  if (name === "PWD") return before === "_";
  if (ABOUT_A_SECRET.test(text.slice(Math.max(0, lead.index - 3), lead.index) + name)) return false;
  if (sign === "=" || /["']/.test(text[start - 1] ?? "")) return true;
  // In `token = next()` or "fix auth: retry", what follows is code or prose.
  const isHeader = /^(?:authorization|cookie|password)/i.test(name) || /[-_]/.test(before + name);
  return text[end] !== "(" && (isHeader || /\d/.test(text.slice(start, end)));
}

/** The quoted text or bare word that starts here. */
function valueAt(text: string, start: number, openQuote: string): Range {
  const quote = /^\\?["']/.exec(text.slice(start, start + 2))?.[0];
  // In `echo "token="; rm x; echo "y"` the quote closes a string, and what follows it runs.
  if (quote === undefined || quote === openQuote) return [start, endOf(BARE_VALUE, text, start)];
  const from = start + quote.length;
  for (let at = from; at < from + LONGEST_QUOTED_VALUE && at < text.length && text[at] !== "\n"; at++) {
    if (text.startsWith(quote, at)) return [from + schemeLength(text, from, at), at];
    if (text[at] === openQuote) break;
    if (text[at] === "\\" && quote !== "'") at++;
  }
  return [from, endOf(BARE_VALUE, text, from)];
}

const schemeLength = (text: string, start: number, end: number): number =>
  /^(?:bearer|basic) /i.exec(text.slice(start, end))?.[0].length ?? 0;

function endOf(sticky: RegExp, text: string, start: number): number {
  sticky.lastIndex = start;
  return sticky.test(text) ? sticky.lastIndex : start;
}

/** Tells which shell quote is open at each of a rising series of offsets. */
function quoteTracker(text: string): (offset: number) => string {
  let open = "";
  let at = 0;
  return (offset) => {
    for (; at < offset; at++) {
      const character = text[at];
      if (character === "\\" && open !== "'") at++;
      else if (character === open) open = "";
      else if (open === "" && (character === '"' || character === "'")) open = character;
    }
    return open;
  };
}

/**
 * Adds the literal parts of a value, and returns how far it read. Variables stay, and so does everything from a
 * command substitution on: masking them would hide what ran.
 */
function addLiterals(found: Range[], text: string, [start, end]: Range): number {
  if (!/[$`]/.test(text.slice(start, end + 1))) {
    if (end > start) found.push([start, end]);
    return end;
  }
  const dollarsAreText = text[start - 1] === "'" && !/^\$[A-Z_{]/.test(text.slice(start, start + 2));
  let from = start;
  for (const match of text
    .slice(start, end + 1)
    .matchAll(/(`|\$\(|\$\{(?!\w+\}))|\$(?:\{\w+\}|[A-Za-z_]\w*|[\d@*](?!\w))/g)) {
    const at = start + match.index;
    if (at >= end || (dollarsAreText && !match[1])) continue;
    if (at > from) found.push([from, at]);
    if (match[1]) return at;
    from = at + match[0].length;
  }
  if (end > from) found.push([from, end]);
  return end;
}

function mask(text: string, secrets: Range[]): string {
  let masked = "";
  for (const [start, end] of secrets.sort((a, b) => a[0] - b[0])) {
    if (end <= masked.length) continue;
    masked += text.slice(masked.length, start);
    masked += text.slice(masked.length, end).replace(/[^\n]+/g, ({ length }) => "*".repeat(length));
  }
  return masked + text.slice(masked.length);
}

/** A secret that a cut runs through is still recognised when this much of the text beyond the cut is looked at. */
export const LONGEST_SECRET = 8192;

/** The start of a text, in time that does not grow with the rest. */
export const redactedStart = (text: string, length: number): string =>
  redact(text.slice(0, length + LONGEST_SECRET)).slice(0, length);

const MAX_REPEATED = 100;

/**
 * Redacts texts that were derived from `source`, such as a reason or an argument. There a secret can stand without the
 * name or flag that gave it away.
 */
export function redactorFor(source: string): (text: string) => string {
  const isAllSecret = fillsSecretStore(source);
  const runs = [...redactIn(source, isAllSecret).matchAll(/\*{4,}/g)].map(({ index, 0: run }) =>
    source.slice(index, index + run.length),
  );
  const secrets = [...new Set(runs)].filter((run) => /[^*]/.test(run)).slice(0, MAX_REPEATED);
  return (text) =>
    secrets.reduce(
      (masked, secret) => masked.replaceAll(secret, "*".repeat(secret.length)),
      redactIn(text, (isAllSecret && /[=\n]/.test(text)) || fillsSecretStore(text)),
    );
}
