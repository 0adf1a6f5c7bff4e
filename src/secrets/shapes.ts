// Secrets that announce themselves. Tokens are secretlint's to recognise; it is handed only the words that could be
// one, which keeps it out of most processes and the time linear in the text.
import { requireBuilt } from "../platform/compiled.ts";
import { builtFile } from "../platform/installation.ts";
import { isPlaceholder, isSecretName, looksRandom, mayBeSecret } from "./plausible.ts";
import type { Occurrence, Secret } from "./secret.ts";

const SHORTEST_TOKEN = 20;

/** The kinds that secretlint lacks, or knows at one length only. The group is the part after the telling prefix. */
export const MORE_TOKENS = new RegExp(
  String.raw`(?:(?<![A-Za-z0-9])|(?<=\\[nrt]))(?:${[
    String.raw`(?:gh[pousr]_|github_pat_|glpat-|npm_|hf_|gsk_|dop_v1_|whsec_|sbp_)(?=[\w-]{0,40}?[A-Za-z0-9]{16})`,
    String.raw`(?:sk-|xai-|pypi-|hvs\.|ya29\.|GOCSPX-)(?=[\w-]{0,40}?[A-Za-z0-9]{16}|(?:ant|proj|live|test)-[\w-]{8})`,
    String.raw`(?:[sr]k_(?:live|test)_|xox[a-z]-|xapp-|AGE-SECRET-KEY-)(?=[\w-]{8})`,
    String.raw`A[KS]IA(?=[A-Z0-9]{16}(?![A-Za-z0-9+/]))|AIza(?=[\w-]{35}(?![\w+/]))`,
  ].join("|")})([\w-]+(?:\.[\w-]{6,}){0,2})`,
  "g",
);

const ISSUERS: [prefix: RegExp, issuer: string][] = [
  [/^(?:gh._|github)/, "github"],
  [/^sk-ant-/, "anthropic"],
  [/^sk-(?:proj|svcacct|admin)-/, "openai"],
  [/^(?:[sr]k_|whsec_)/, "stripe"],
  [/^A[KS]IA/, "aws"],
  [/^(?:AIza|ya29|GOCSPX)/, "google"],
];

/** The part of secretlint's rule interface that is used here. Its own runner is asynchronous, and a verdict is not. */
interface Rule {
  meta: { id: string };
  create(
    context: { createTranslator(): () => string; report(found: { range: [number, number] }): void },
    options: object,
  ): { file(source: { content: string; filePath: string; ext: string }): void };
}

/** These look at a whole file or line, and one of them lets a comment switch the others off. */
const NOT_FOR_WORDS = /-(?:aws|gcp|basicauth|privatekey|database-connection-string|filter-comments)$/;

let scanners: ((words: string) => void)[] | undefined;
let reported: Occurrence[] = [];

function tokensBySecretlint(words: string): Occurrence[] {
  scanners ??= requireBuilt<{ rules: Rule[] }>(builtFile("secret-rules.cjs"))
    .rules.filter(({ meta }) => !NOT_FOR_WORDS.test(meta.id))
    .map((rule) => {
      const secret = { name: `${rule.meta.id.replace(/.*-rule-/, "")} token` };
      const report = ({ range: [start, end] }: { range: [number, number] }): void =>
        void reported.push({ start, end, secret });
      const { file } = rule.create({ createTranslator: () => () => "", report }, {});
      return (content) => file({ content, filePath: "text", ext: "" });
    });
  reported = [];
  for (const scan of scanners) scan(words);
  return reported;
}

const [OUTSIDE, LOWER, UPPER, DIGIT, JOINER] = [0, 1, 2, 3, 4];
const CLASSES = Uint8Array.from({ length: 128 }, (_, code) =>
  [/[^\w.+/=-]/, /[a-z]/, /[A-Z]/, /\d/, /./].findIndex((pattern) => pattern.test(String.fromCharCode(code))),
);

interface Word {
  start: number;
  text: string;
}

/** The long words with a run of letters and digits that no identifier or path has. */
function oddWordsIn(text: string): Word[] {
  const classAt = (at: number): number => CLASSES[text.charCodeAt(at)] ?? OUTSIDE;
  const words: Word[] = [];
  // Any word that is long enough covers one of these positions.
  for (let probe = SHORTEST_TOKEN - 1; probe < text.length; probe += SHORTEST_TOKEN) {
    if (classAt(probe) === OUTSIDE) continue;
    let start = probe;
    while (start > 0 && classAt(start - 1) !== OUTSIDE) start--;
    while (probe < text.length && classAt(probe) !== OUTSIDE) probe++;
    // In JSON and in `printf`, a token can follow the `n` of a `\n`.
    if (text[start - 1] === "\\" && "nrt".includes(text[start] as string)) start++;
    if (probe - start < SHORTEST_TOKEN || !isOdd(text, start, probe)) continue;
    words.push({ start, text: text.slice(start, probe) });
  }
  return words;
}

function isOdd(text: string, start: number, end: number): boolean {
  let [run, lowers, digits, changes, previous] = [0, 0, 0, 0, JOINER];
  for (let at = start; at < end; at++) {
    const kind = CLASSES[text.charCodeAt(at)] as number;
    if (kind === JOINER) run = lowers = digits = 0;
    else {
      run++;
      if (kind === LOWER) lowers++;
      if (kind === DIGIT) digits++;
      // The capital that starts each word of an identifier counts once, not twice.
      if (kind !== previous && previous !== JOINER && !(previous === UPPER && kind === LOWER)) changes++;
    }
    if ((run >= 16 && (digits > 0 || lowers === 0)) || (changes >= 6 && changes * 6 > at - start)) return true;
    previous = kind;
  }
  return false;
}

/** Searches the words as one text, and places what is found where the words came from. */
function inWords(words: Word[], search: (joined: string) => Occurrence[]): Occurrence[] {
  if (words.length === 0) return [];
  let [index, offset] = [0, 0];
  return search(words.map(({ text }) => text).join("\n"))
    .sort((a, b) => a.start - b.start)
    .map(({ start, end, secret }) => {
      while (start > offset + (words[index] as Word).text.length) offset += (words[index++] as Word).text.length + 1;
      const shift = (words[index] as Word).start - offset;
      return { start: start + shift, end: end + shift, secret };
    });
}

function moreTokensIn(words: string): Occurrence[] {
  return [...words.matchAll(MORE_TOKENS)].map(({ index, 0: token }) => {
    const issuer = ISSUERS.find(([prefix]) => prefix.test(token))?.[1] ?? "API";
    return { start: index, end: index + token.length, secret: { name: `${issuer} token` } };
  });
}

/** Every token starts with a short prefix; a hash or a block of base64 has none. */
const PREFIXED = /(?:^|[=/+._-])(?:(?!sha\d)[A-Za-z][A-Za-z\d]{1,9}[_.-][\w.+/=-]{17}|dapi|A[KS]IA|AIza)/;

export function tokensIn(text: string, words: Word[] = oddWordsIn(text)): Occurrence[] {
  const prefixed = words.filter((word) => PREFIXED.test(word.text));
  const found = inWords(prefixed, (joined) => [...tokensBySecretlint(joined), ...moreTokensIn(joined)]);
  return found.filter(({ start, end }) => !isPlaceholder(text.slice(start, end)));
}

const KEY_GAP = String.raw`(?:\s|\\{1,2}[nr]){1,64}`;
/** Only what looks like a key's lines, so that a command placed after the header stays in sight. */
const KEY_LINE = String.raw`[A-Za-z0-9+/=]{16,}|[A-Za-z0-9+/=]{1,15}(?=${KEY_GAP}(?:-----END|=))|(?:Proc-Type|DEK-Info): [\w,-]+`;

/** Each of these ends with its one group, the secret. */
export const PRIVATE_KEY = new RegExp(`PRIVATE KEY(?: BLOCK)?-----((?:${KEY_GAP}(?:${KEY_LINE})){1,512})`, "g");
/** A port and a path are no password: `http://localhost:3000/@vite/client`. */
export const URL_PASSWORD =
  /:\/\/[^\s:/@'"]{0,128}:(?!\d{1,5}\/)((?:[^\s'"`|<>:]|:(?!\/\/)){1,256}?)(?=@[^\s@/]{1,255}(?![^\s/]))/g;
export const URL_TOKEN = /https?:\/\/([\w-]{20,256})(?=(?::x-oauth-basic|:)?@)/g;
export const WEBHOOK =
  /(?:hooks\.slack\.com\/services|discord(?:app)?\.com\/api\/webhooks|api\.telegram\.org)\/([\w/:-]{20,})/g;

function matchesOf(pattern: RegExp, text: string, secret: Secret, fits: (value: string) => boolean): Occurrence[] {
  return [...text.matchAll(pattern)].flatMap(({ index, 0: whole, 1: value = "" }) => {
    const end = index + whole.length;
    return fits(value) ? { start: end - value.trimStart().length, end, secret } : [];
  });
}

const privateKeysIn = (text: string): Occurrence[] =>
  text.includes("PRIVATE KEY")
    ? matchesOf(PRIVATE_KEY, text, { name: "private key" }, ({ length }) => length >= 60)
    : [];

/** What is a secret beyond doubt, so that a verdict can rest on it. */
export const certainShapesIn = (text: string): Occurrence[] => [...tokensIn(text), ...privateKeysIn(text)];

export function addressSecretsIn(text: string): Occurrence[] {
  if (!text.includes("://")) return [];
  return [
    ...matchesOf(URL_PASSWORD, text, { name: "password in an address" }, mayBeSecret),
    ...matchesOf(URL_TOKEN, text, { name: "token in an address" }, looksRandom),
    ...matchesOf(WEBHOOK, text, { name: "webhook" }, looksRandom),
  ];
}

/** As `env` and `docker inspect` print them. */
function variablesIn(words: Word[]): Occurrence[] {
  return words.flatMap(({ start, text }) => {
    const [, name, value = ""] = /^([A-Z][A-Z\d_]{2,63})=(.*)/.exec(text) ?? [];
    const isSecret = name !== undefined && isSecretName(name) && looksRandom(value) && mayBeSecret(value);
    return isSecret ? { start: start + name.length + 1, end: start + text.length, secret: { name } } : [];
  });
}

/** Also what is only very likely a secret. That is enough to keep it from a model. */
export function likelyShapesIn(text: string): Occurrence[] {
  const words = oddWordsIn(text);
  return [...tokensIn(text, words), ...privateKeysIn(text), ...addressSecretsIn(text), ...variablesIn(words)];
}
