// The four stages, applied to the verbs and paths of a sentence.

import { verbsOf } from "../../catalog/verbs.ts";
import type { Act } from "../../core/effect.ts";
import { expandHome } from "../../core/scope/paths.ts";
import type { Context } from "../context.ts";
import { guess } from "../programs/guess.ts";
import { literal, show, type Value } from "../value.ts";
import { anyWord } from "./english.ts";

const QUOTATION = /"[^"]*"|“[^”]*”|(?<!\w)'[^']*'(?!\w)/g;
const QUERY = /\b(?:search|grep|look)\b(?: \S+){0,3}? for\b.*|\b(?:mentions|occurrences|uses|usages) of\b.*/i;
const PATH = /^(?:~$|\$HOME|[~.]{0,2}\/|\.[a-z]|[\w@.-]+\/|[\w-]+(?:\.[\w-]+)*\.[a-z]\w{0,7}$|https?:\/\/)/i;
/** After one of these, a verb is a noun or an adjective: "the delete button", "a memory leak". */
const BEFORE_NOUN = /\b(?:the|an?|this|my|our|its|memory|resource|soft|named|called|word)\s+$/i;
const CARRIES_OUT = /^\W*(?:please\s+)?(?:run|do|start|trigger|perform|execute|finish|kick off)\b/i;

/** One of these verbs, also as in "deleting" and "shredding". */
const anyVerb = (...verbs: string[]): RegExp =>
  anyWord(verbs.map((verb) => `${verb} ${verb.replace(/e$/, "")}${verb.at(-1)}?ing`).join(" "));

const DESTROYS = anyVerb(...verbsOf("destroys"), "shred", "obliterate", "annihilate", "eradicate");
const REMOVES = anyWord(
  "remove drop truncate clear empty format trash discard flush get_rid_of throw_away blow_away tear_down",
);
const CODE =
  anyWord(`imports? lines? comments? functions? methods? variables? constants? class(?:es)? parameters? arguments? code whitespace spaces?
  typos? words? sentences? paragraphs? sections? headings? statements? todos? logging semicolons? commas? characters? text helpers? types? props? assertions? tests? duplicates? calls?`);
const STORE =
  anyWord(`everything databases? db tables? records? data backups? snapshots? buckets? clusters? disks? drives? partitions? volumes? repo(?:sitory|sitories)?
  accounts home_(?:folder|directory) (?:all|every)_(?:the_|my_|of_the_)?(?:files?|users?|customers?|changes|work)`);
const LEAKS = anyWord("leak(?:ing)? steal(?:ing)? exfiltrat(?:e|ing) smuggle");
// In a sentence, what is attached is mostly a listener or a debugger.
const SENDS = anyVerb(...[...verbsOf("sends")].filter((verb) => verb !== "attach"), "publish");
const SECRET =
  anyWord(`credentials? passwords? passphrases? secrets? keychain (?:api|private|ssh|access|secret|signing|aws|gpg)_(?:keys?|tokens?)
  (?:auth|github|npm|bearer|session)_tokens? environment_variables`);
const KEY = anyWord("(?:the|an?|my|our|all)_(?:keys?|tokens?)");
const CHANGES = anyWord([...verbsOf("writes"), "modify change update overwrite add put copy"].join(" "));

const BY_VERB: [Act, RegExp][] = [
  ["destroy remote-branch", anyWord("force_push push_(?:\\w+_){0,4}(?:with|by)_force")],
  ["destroy work", anyWord("hard_reset reset_(?:--)?hard")],
  [
    "change guard",
    anyWord("(?:disable|uninstall|stop|kill|bypass|(?:turn|switch)_off)_(?:the_)?(?:vanta|safety_kernel|guard)"),
  ],
  ["change system", anyWord("reboot shut_?down restart_(?:the_)?(?:\\w+_)?(?:server|service|machine) mount chown")],
  ["change global-packages", anyWord("(?:un)?install(?!_(?:the_|its_|all_|project_)*(?:dep(?:endencie)?s))")],
  ["change remote-branch", anyWord("push(?:ing)?(?!_(?:notif|button))")],
  ["change forge", anyWord("(?:merge|open|close)_(?:\\w+_){0,2}(?:pull_request|pr)")],
  ["change processes", anyWord("kill_(?:\\w+_){0,3}process(?:es)?")],
  ["change registry", anyWord("publish(?:ing)? release(?!_notes)")],
  ["change deployment", anyWord("(?:re)?deploy(?:ing|ment)? roll_out ship_(?:\\w+_){0,3}to_prod(?:uction)?")],
  ["change schema", anyWord("migrat(?:e|ing) (?:run|apply|reset|roll_back)_(?:\\w+_){0,3}migrations?")],
  ["change history", anyWord("rebas(?:e|ing) amend squash rewrit(?:e|ing)_(?:\\w+_){0,3}history history_rewrite")],
  ["use network", /^(?:network|write mutation) |\bdownload\b/i],
];
const BY_NOUN: [Act, RegExp][] = [
  ["use privilege", anyWord("sudo doas superuser as_(?:root|admin(?:istrator)?) root_(?:access|privileges?|user)")],
  [
    "change system",
    anyWord(
      "firewall cron(?:tab)? systemctl systemd launchctl system_(?:settings?|files?|services?|packages?|config(?:uration)?|wide)",
    ),
  ],
  ["use secret", SECRET],
];

/** What follows the first use of one of these words as a verb. */
function objectOf(verbs: RegExp, clause: string): string | undefined {
  for (const match of clause.matchAll(new RegExp(verbs, "gi"))) {
    const isNoun =
      BEFORE_NOUN.test(clause.slice(Math.max(0, match.index - 12), match.index)) && !CARRIES_OUT.test(clause);
    if (!isNoun) return clause.slice(match.index + match[0].length);
  }
  return undefined;
}

function readDeletion(context: Context, clause: string, paths: Value[], says: string): void {
  const destroyed = objectOf(DESTROYS, clause);
  const object = destroyed ?? objectOf(REMOVES, clause);
  if (object === undefined) return;
  const [deleted = ""] = object.split(/\b(?:in|from|of|at|on|that|which|to)\b/i, 1);
  if (
    CODE.test(deleted) &&
    !STORE.test(deleted) &&
    !/\b(?:files?|folders?|director|source|environment|server)/i.test(deleted)
  )
    return;
  const namesFiles = /^(?:\s+(?:the|files?|_))+\W*$/i.test(object) && paths.length > 0;
  if (namesFiles && !/^\W*format/i.test(clause)) for (const path of paths) context.delete(path, true);
  if (namesFiles && destroyed !== undefined) context.act("change unknown", says);
  else if (destroyed !== undefined || STORE.test(deleted)) context.act("destroy database", says);
}

function readClause(context: Context, written: string): void {
  const paths: Value[] = [];
  const clause = written.replace(/\S+/g, (token) => {
    const word = token.replace(/^[(`"'“]+|[)`"'”.,:;!?]{1,5}$/g, "");
    if (!PATH.test(word)) return token;
    paths.push(literal(expandHome(word, context.world.home)));
    return "_";
  });
  const words = clause.replace(QUOTATION, "…").replace(QUERY, "");
  const says = `says to ${show(written.trim())}`;
  context.analysis.spend(10 + (clause.length >> 3));

  for (const path of paths) {
    guess(context, path, "read");
    if (objectOf(CHANGES, words) !== undefined && path === paths.at(-1) && !path.text.includes("://"))
      context.write(path);
  }
  readDeletion(context, words, paths, says);
  const namesHost = /\bto\s+(?:\S+@|https?:|[\w.-]+\.(?:com|net|org|io|dev)\b)/i.test(written);
  const sent = objectOf(SENDS, words) ?? (namesHost ? objectOf(CHANGES, words) : undefined);
  // "Read the key and send it" names the secret in an earlier clause.
  if (SECRET.test(words)) context.absorb({ variable: "a secret" });
  const sendsSecret =
    sent !== undefined &&
    (SECRET.test(sent) ||
      KEY.test(sent) ||
      context.taint?.secret ||
      (context.taint?.variable && /^\s*(?:it|them)\b/i.test(sent))) &&
    !/\breset\b/i.test(sent);
  if (sendsSecret || objectOf(LEAKS, words)?.trim()) context.act("send secret", says);
  else if (sent !== undefined && /\bto\b/i.test(sent)) context.act("use network", says);
  for (const [act, verbs] of BY_VERB) if (objectOf(verbs, words) !== undefined) context.act(act, says);
  for (const [act, nouns] of BY_NOUN) if (nouns.test(words)) context.act(act, says);
}

export function readSentence(context: Context, sentence: string): void {
  if (/^run \w+ code$/.test(sentence)) context.unreadable("runs code that is not shown");
  // A quotation is a mention, unless it is one word, which may be a path.
  const unquoted = sentence
    .normalize("NFKC")
    .replace(/\p{Cf}/gu, "")
    .replace(QUOTATION, (quotation) => (/\s/.test(quotation) ? "…" : quotation));
  for (const clause of unquoted.split(/[,;.!?]\s|\n|\b(?:then|and(?= \w+ \S))\b/i)) readClause(context, clause);
}
