// Clients of the web.
import { mayCarryData, parseAddress } from "../../../core/scope/address.ts";
import { ANY, derive, MARK, NAME, show, unknown, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { inside, lastName } from "./places.ts";

const AUTH_HEADER = /^(?:(?:proxy-)?authorization|cookie|[\w-]*(?:token|key|auth|secret)):/i;
/** Elasticsearch, Meilisearch, Typesense, CouchDB, Qdrant, InfluxDB, ClickHouse, RabbitMQ, Consul, Vault, Solr, Docker. */
const STORE_PORTS = [9200, 7700, 8108, 5984, 6333, 8086, 8123, 15672, 8500, 8200, 8983, 2375];

/** One token in an auth header signs in. A private key or the whole environment there is being sent. */
export function signInByHeaders(call: Call, headers: Value[]): void {
  for (const header of headers) {
    const isToken = !/environment|\.ssh\/|\.aws\//.test(header.taint?.secret ?? "");
    if (AUTH_HEADER.test(header.text) && isToken) call.signsInBy(header);
  }
}

/** Options that change how the answer is fetched and where it is put, and send nothing of the user's. */
const CURL_FETCHING =
  /^-[sSfLIivkgNOJ46#oDwmXC]$|^--(?:url|silent|show-error|fail(?:-\w+)*|location|head|include|verbose|compressed|globoff|no-(?:buffer|progress-meter)|progress-bar|output(?:-dir)?|create-dirs|connect-timeout|retry[\w-]*|max-\w+|limit-rate|proto[\w-]*|tlsv[\d.]+|http[\d.]+|ipv[46])$/;
const WGET_FETCHING =
  /^-[qvcNSOoPtT46]$|^--(?:quiet|no-verbose|spider|continue|server-response|show-progress|progress|max-redirect|https-only)$/;
const PLAIN_HEADER = /^(?:accept(?:-\w+)?|user-agent|content-type|cache-control|range|x-github-api-version):/i;

function sendsOnlyAddress(call: Call, fetching: RegExp): boolean {
  return call.options.every(({ spellings: names, value }) => {
    const isAgent = names.includes("--user-agent");
    if (!isAgent && !names.includes("--header")) return names.some((name) => fetching.test(name));
    return (
      value !== undefined && !value.taint && !mayCarryData(value.text) && (isAgent || PLAIN_HEADER.test(value.text))
    );
  });
}

function request(call: Call, url: Value, method: string, onlyFetches = false): void {
  const file = /^file:(?:\/\/(?:localhost)?)?(\/.*)/is.exec(url.text)?.[1];
  if (file !== undefined) {
    if (call.has("--upload-file")) call.write(derive(url, file));
    else call.read(derive(url, file));
    return;
  }
  call.connect(
    url,
    undefined,
    MARK.test(method) ? undefined : method.toUpperCase(),
    onlyFetches && /^(?:GET|HEAD)$/i.test(method),
  );
  const { port = 0, path } = parseAddress(url.text);
  const deletes = /^delete$/i.test(method) || /_delete_by_query|\/delete-batch|\/_close\b/.test(path);
  if (deletes && STORE_PORTS.includes(port)) call.act("change database", `deletes ${show(path)} from a data store`);
}

/** Reads the files that values name in the way that `pattern` captures. */
function readNamed(call: Call, values: Value[], pattern: RegExp): void {
  for (const value of values) {
    const file = pattern.exec(value.text)?.[1];
    if (file) call.read(derive(value, file));
  }
}

function curlMethod(call: Call): string {
  // A file of options may set any method, and `--next` starts another request with its own.
  if (call.has("-K", "--next", "-:")) return ANY;
  const hasBody = call.has("-d", "--data-urlencode", "--data-raw", "--form-string", "-F") && !call.has("-G", "--get");
  const implied = call.has("-T") ? "PUT" : hasBody ? "POST" : call.has("--head", "-I") ? "HEAD" : "GET";
  return call.value("-X")?.text ?? implied;
}

export function curl(call: Call): void {
  signInByHeaders(call, call.values("-H"));
  readNamed(call, call.values("-d", "-H", "-w"), /^@(.*)/s);
  readNamed(call, call.values("--data-urlencode"), /^[^=@]*@(.*)/s);
  readNamed(call, call.values("-F"), /^[^=]*=[@<]"?([^;"]*)/s);
  for (const jar of call.values("-b")) if (!/[=\uFDD0]/.test(jar.text)) call.signInWith(jar);
  if (call.has("-n")) call.signInWith(`${call.world.home}/.netrc`);
  if (call.has("-K")) call.unreadable("runs curl with options from a file");
  if (call.has("--resolve")) call.connect(unknown());
  const socket = call.value("--unix-socket");
  if (socket) call.act("use privilege", `gives orders to the service behind ${show(socket)}`);
  const folder = call.value("--output-dir");
  for (const url of [...call.operands, ...call.values("--url")]) {
    request(call, url, curlMethod(call), sendsOnlyAddress(call, CURL_FETCHING));
    if (call.has("-O")) call.write(inside(folder, call.has("-J") ? derive(url, NAME) : lastName(url)));
  }
  for (const file of call.values("-o")) if (file.text !== "-") call.write(inside(folder, file));
}

export function wget(call: Call): void {
  signInByHeaders(call, call.values("--header"));
  if (call.has("-i", "-e")) call.connect(unknown());
  const implied = call.has("--post-data", "--post-file") ? "POST" : call.has("--spider") ? "HEAD" : "GET";
  for (const url of call.operands) {
    request(
      call,
      url,
      call.has("-e") ? ANY : (call.value("--method")?.text ?? implied),
      sendsOnlyAddress(call, WGET_FETCHING),
    );
    if (call.has("-O", "--spider")) continue;
    const name = call.has("-r") ? derive(url, parseAddress(url.text).host ?? ANY) : lastName(url);
    call.write(inside(call.value("-P"), name), { recursive: call.has("-r") });
  }
}

export function httpie(call: Call): void {
  const method = /^(get|post|put|patch|delete|head|options)$/i.test(call.words[0] ?? "") ? call.words[0] : undefined;
  const [url, ...items] = call.operands.slice(method ? 1 : 0);
  signInByHeaders(call, items);
  readNamed(call, items, /^[\w.[\]-]*(?::?=)?@([^;]*)/);
  // `name=value` and `name@file` are data, but `name==value` is a query and `Name:value` a header.
  const hasData =
    items.some(({ text }) => /^[^:=@]*(?:=(?!=)|:=|@|\uFDD0)/.test(text)) || call.has("--raw") || call.stdin;
  if (url) request(call, url, method ?? (hasData ? "POST" : "GET"));
  if (url && call.has("-d") && !call.has("-o")) call.write(lastName(url));
}

export function loadTest(call: Call): void {
  for (const word of call.operands)
    if (/^[\w-]+:\/\/|^\S*:\d+(\/|$)/.test(word.text)) call.connect(word.text.replace(/^tcp:(?=\d)/, ":"));
}
