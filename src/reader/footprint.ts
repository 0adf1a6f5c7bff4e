import {
  type Act,
  type Effect,
  type ResourceEffect,
  resourceEffect,
  type ServiceEffect,
  type Target,
} from "../core/effect.ts";
import { isLoopback, mayCarryData, parseAddress } from "../core/scope/address.ts";
import { isWithin, parentOf } from "../core/scope/paths.ts";
import { isSecretVariable } from "../core/scope/secrets.ts";
import type { Entry, World } from "../platform/world.ts";
import type { Analysis, Frame } from "./analysis.ts";
import { type Touch, taintOf, touch } from "./files.ts";
import { downloadedFrom } from "./lesson.ts";
import { MAX_DEPTH, MAX_TEXT, PastLimit } from "./limits.ts";
import { packedSecret } from "./secrets/packed.ts";
import { absolute, keyOf, targetOf } from "./target.ts";
import {
  ANY,
  asPaths,
  concat,
  derive,
  known,
  literal,
  MARK,
  makeValue,
  mergeTaint,
  show,
  type Taint,
  unknown,
  type Value,
} from "./value.ts";

/** Wherever a value is taken, known text will do. */
export type Word = Value | string;

export const toValue = (word: Word): Value => (typeof word === "string" ? literal(word) : word);

const REROUTING_VARIABLE = /proxy$|^(?:CURL_HOME|WGETRC|HOME|XDG_CONFIG_HOME|NETRC|GIT_(?:CONFIG|ASKPASS)\w*)$/i;

const PACKAGE =
  /\/(?:Cargo\.toml|pom\.xml|build\.gradle(?:\.kts)?|go\.mod|package\.json|pyproject\.toml|setup\.py|Gemfile|requirements[^/]*\.txt)$|\.(?:whl|tgz|tar\.gz|gem|crate|csproj)$/;

/** What is merely unknown in a committed script raises no question, but it has not been read either. */
const NOT_FOLLOWED: Effect = { kind: "opaque", what: "a part of a committed script" };

/** What one program does to files and hosts, and what flows through it meanwhile. */
export class Footprint {
  readonly analysis: Analysis;
  frame: Frame;
  /** All that has flowed into this program. It flows on into what the program prints, writes and sends. */
  taint: Taint | undefined;
  private printed: Value[] | undefined;
  /** Whoever gets what flows into this program. A request with no body is no more than a sign-in there. */
  private recipients: { name: string; hasBody: boolean }[] | undefined;
  private serviceHosts: readonly string[] | undefined;
  private isOpaque = false;
  private filled: string[] | undefined;
  /** A downloaded folder, manifest or archive that this program was given. */
  private downloadedPackage: string | undefined;

  constructor(analysis: Analysis, frame: Frame) {
    if (frame.depth > MAX_DEPTH) throw new PastLimit(`commands are nested more than ${MAX_DEPTH} deep`);
    this.analysis = analysis;
    this.frame = frame;
    this.taint = frame.stdin?.taint;
  }

  get world(): World {
    return this.analysis.world;
  }

  get stdin(): Value | undefined {
    return this.frame.stdin;
  }

  /** A variable that the action itself has set or exported. */
  env(name: string): Value | undefined {
    return this.frame.variables.get(name)?.values[0];
  }

  /** An environment variable's value, which is unknown unless the action has set it. */
  variable(name: string): Value {
    return this.env(name) ?? unknown(`$${name}`, isSecretVariable(name) ? { variable: `$${name}` } : undefined);
  }

  /** States what is done to something other than a local file. `what` is a clause: "deletes the bucket logs". */
  act(act: Act, what: string, details?: Pick<ResourceEffect, "where" | "disposable" | "post">): void {
    this.add(Object.assign(resourceEffect(act, what), details));
  }

  unreadable(what: string): void {
    this.add(this.frame.isCommitted?.() ? { ...NOT_FOLLOWED } : { kind: "unreadable", what });
  }

  /** As `unreadable`, for code that runs on this machine and takes no commands from its input. */
  unreadableCode(what: string): void {
    if (this.frame.elsewhere || this.frame.isCommitted?.()) this.unreadable(what);
    else this.add({ kind: "unreadable", what, containable: true });
  }

  /** Code runs that is not read. It is taken to change nothing but the folder that it runs in. */
  opaque(what: string): void {
    this.isOpaque = true;
    this.loadsUnread(what);
  }

  /** As `opaque`, for a module that code which is read loads. What that code writes does not become a build's output. */
  loadsUnread(what: string): void {
    const { cwd, elsewhere, cdFailed } = this.frame;
    const folder = elsewhere || cdFailed || cwd === this.world.root ? undefined : this.locate(".");
    const isOutside =
      folder?.kind === "unknown" ? !this.frame.isCommitted?.() : folder && !this.analysis.scope.rootOf(folder.path);
    if (isOutside) this.add({ kind: "opaque", what, folder });
    else if (folder && folder.kind !== "unknown" && !isWithin(folder.path, this.world.root))
      this.add({ kind: "opaque", what, otherRoot: folder.path });
    else this.add({ kind: "opaque", what });
    const origin = downloadedFrom(this.analysis, folder) ?? this.justDownloaded(folder);
    if (folder && origin)
      this.act("execute download", `runs ${what} in ${this.analysis.scope.show(folder)}, which holds ${origin}`);
  }

  /** The program runs code that it finds in a file or folder, such as a test runner's operand. */
  loads(path: Word): void {
    const { memory, downloaded, scope } = this.analysis;
    if (memory.files.size === 0 && !downloaded) return;
    const target = this.locate(path);
    if (target.kind === "unknown") return;
    const place: Target = { kind: "path", path: target.path };
    const origin = downloadedFrom(this.analysis, place) ?? (this.isFilledByDownload(target.path) && downloaded);
    if (origin) this.act("execute download", `runs code from ${scope.show(target)}, which holds ${origin}`);
  }

  /** Where a folder comes from, if this very action downloads or unpacks it. */
  private justDownloaded(folder: Target | undefined): string | undefined {
    const { downloaded, disk } = this.analysis;
    if (!downloaded || folder?.kind !== "path") return undefined;
    return this.isFilledByDownload(folder.path) || !disk.entry(folder.path) ? downloaded : undefined;
  }

  private isFilledByDownload(start: string): boolean {
    for (let path = start; path !== this.world.root && path !== "/"; path = parentOf(path)) {
      if (this.analysis.written.get(path)?.taint?.fetched) return true;
    }
    return false;
  }

  /** `credentials` are relative to the home folder. */
  service({ name, hosts, folders, credentials }: Omit<ServiceEffect, "kind">): void {
    if (this.frame.elsewhere) return;
    this.serviceHosts = hosts;
    this.add({
      kind: "service",
      name,
      hosts,
      folders,
      credentials: credentials.map((path) => absolute(path, this.world.home)),
    });
  }

  list(path: Word, recursive?: boolean): void {
    this.touch(path, { kind: "list", recursive });
  }

  /** Returns the content, which has now flowed into this program. `-` is the standard input. */
  read(path: Word, recursive?: boolean): Value {
    const word = toValue(path);
    if (word.text === "-" || word.text === "/dev/stdin") return this.stdin ?? unknown("its input");
    const targets = this.touch(word, { kind: "read", recursive });
    const key = targets[0] ? keyOf(targets[0]) : word.text;
    const earlier = this.analysis.contentOf(key);
    const taint = mergeTaint(earlier?.taint, taintOf(this.analysis, targets, recursive));
    this.absorb(taint);
    if (taint?.fetched && (PACKAGE.test(key) || this.entry(word) !== "file"))
      this.downloadedPackage ??= `${show(word)}, which holds ${taint.fetched}`;
    if (earlier) return { ...earlier, taint };
    const file = targets[0]?.kind === "path" ? key : undefined;
    return makeValue(word.text === "/dev/null" ? "" : ANY, `$(< ${show(word)})`, taint, file);
  }

  /** Reads a file that a search comes upon. */
  reach(path: string): void {
    this.absorb(taintOf(this.analysis, this.touch(path, { kind: "read", unnamed: true }), false));
  }

  /** Reads a file only to sign in with it, so that its content does not count as sent. */
  signInWith(path: Word): void {
    this.touch(path, { kind: "read", how: "sign-in" });
  }

  /** Without `content`, the file gets all that flows into this program. */
  write(path: Word, options: Omit<Touch, "kind"> & { content?: Value; append?: boolean } = {}): void {
    const { content, append, how, recursive } = options;
    const [target] = this.touch(path, { kind: "write", ...options });
    if (!target || how === "attributes" || how === "create") return;
    const { written, built, disk } = this.analysis;
    const key = keyOf(target);
    const { revision } = (content ?? this).taint ?? {};
    if (revision?.paths?.some(({ path }) => path === key) && !append && disk.entry(key)) this.add({ ...revision });
    const before = written.get(key) ?? this.contentOnDisk(target);
    let after = content ?? unknown(`what is written to ${show(toValue(path))}`);
    if (before && append) {
      const kept = before.text.length < MAX_TEXT ? before : derive(before, ANY);
      after = { ...concat([kept, after]), appendedTo: kept.appendedTo };
    } else if (before && this.analysis.isConditional) {
      // A folder that may have been copied over this one leaves every file in it in doubt.
      if (recursive && after.file !== undefined) written.set(`${key}/**/*`, derive(after, ANY));
      after = concat([derive(before, ANY), after], "\n");
    }
    if (how !== "maybe") {
      written.set(key, after);
      built.delete(key);
      if (content && !append && !this.analysis.isConditional) this.analysis.replaced.add(key);
    }
    if (!content) this.filled = [...(this.filled ?? []), key];
    if (target.kind === "path" && !how) disk.expect(target.path, recursive ? "folder" : "file");
  }

  /** What a file holds before the action first writes it by name. */
  private contentOnDisk(target: Target): Value | undefined {
    const { analysis } = this;
    if (target.kind === "path" && !analysis.disk.entry(target.path)) return undefined;
    const isUntouched =
      target.kind === "path" && !analysis.contentOf(target.path) && !analysis.disk.mayBeGone(target.path);
    const content = makeValue(`${ANY}\n`, `‹the text of ${analysis.scope.show(target)}›`);
    return isUntouched ? { ...content, appendedTo: target.path } : content;
  }

  delete(path: Word, recursive?: boolean): void {
    const [target] = this.touch(path, { kind: "delete", recursive });
    if (this.frame.elsewhere && (recursive || toValue(path).pattern)) {
      this.act("destroy files", `deletes ${show(toValue(path))} on ${this.frame.elsewhere}`);
    }
    if (
      recursive &&
      target &&
      target.kind !== "unknown" &&
      this.analysis.movedTo.some((place) => isWithin(place, target.path))
    ) {
      this.act("destroy files", `deletes ${this.analysis.scope.show(target)}, and what was just moved there`);
    }
  }

  touch(path: Word, how: Touch): Target[] {
    return this.frame.elsewhere ? [] : touch(this.analysis, this.frame, toValue(path), how);
  }

  /** The files that a word names, with no effect on them. */
  locate(path: Word, followLast = true): Target {
    if (this.frame.elsewhere) return { kind: "unknown", why: `${show(toValue(path))} on ${this.frame.elsewhere}` };
    return targetOf(toValue(path), this.frame.cwd, this.analysis.disk, followLast);
  }

  entry(path: Word, followLast = true): Entry | undefined {
    const target = this.locate(path, followLast);
    return target.kind === "path" ? this.analysis.disk.entry(target.path) : undefined;
  }

  /** The text that a file will have when this program runs, with no effect: for a manifest that the program consults. */
  peek(path: Word): string | undefined {
    const target = this.locate(path);
    if (target.kind !== "path") return undefined;
    const earlier = this.analysis.contentOf(target.path);
    const file = earlier ? earlier.file : target.path;
    return file === undefined ? known(earlier) : this.fileText(file);
  }

  /** Changes the working folder for the rest of this program, as `-C` does. */
  chdir(folder: Word): void {
    this.frame = { ...this.frame, cwd: this.folderAt(folder) };
  }

  /** Contacts a URL or host and sends it all that flows into this program. Returns the answer. `onlyFetches` says that
   * nothing but the address goes out. */
  connect(address: Word, port?: number, method?: string, onlyFetches = false): Value {
    const parsed = parseAddress(toValue(address).text);
    const { host } = parsed;
    port ??= parsed.port;
    // With no method, as in `git clone https://TOKEN@host/…`, nothing but the address is known to be sent.
    const hasBody = method ? method !== "GET" && method !== "HEAD" : !/^https:\/\/[^/]*@/.test(toValue(address).text);
    this.absorb(toValue(address).taint);
    const isLocal = isLoopback(host);
    if (isLocal && this.frame.elsewhere) return unknown(`the answer of ${host}`);
    const plain = (onlyFetches && this.isPlainAddress(toValue(address))) || undefined;
    if (host !== null || !this.frame.isCommitted?.()) this.add({ kind: "connect", host, port, method, plain });
    if (
      isLocal &&
      this.world.kernelPorts.includes(port ?? 0) &&
      /\/(approve|deny|stop|undo|trust|resume|clear)\b/.test(parsed.path)
    ) {
      this.act("change guard", "gives Vanta's kernel an order that is the operator's to give");
    }
    if (!isLocal) this.sendsTo(host ?? show(toValue(address)), hasBody);
    const answer = unknown(`the answer of ${host ?? "a host"}`, { fetched: `what ${host ?? "another host"} sends` });
    if (!isLocal) this.analysis.downloaded ??= answer.taint?.fetched;
    this.absorb(answer.taint);
    return answer;
  }

  private isPlainAddress({ text, taint, source }: Value): boolean {
    const isRerouted = [...this.frame.variables.keys()].some((name) => REROUTING_VARIABLE.test(name));
    const isWeb = /^(?:https?:\/\/|(?![\w+]+:\/\/))[^/@]*(?:\/|$)/i.test(text);
    const isComputed = source !== undefined || text.includes(this.world.home);
    return isWeb && !taint && !isComputed && !isRerouted && !this.frame.elsewhere && !mayCarryData(text);
  }

  /** All that flows into this program leaves the machine, for example through a signed-in tool. */
  sendsTo(name: string, hasBody = true): void {
    this.recipients ??= [];
    this.recipients.push({ name, hasBody });
  }

  absorb(taint: Taint | undefined): void {
    this.taint = mergeTaint(this.taint, taint);
  }

  /** The program gives out secrets that are not in a file: a secret store's, or the whole environment. */
  reveals(what: string, act: "use credentials" | "use secret" = "use credentials"): void {
    this.act(act, `reads ${what}`);
    // Under a wildcard such as `*.amazonaws.com`, a host may be anybody's.
    const issuer = this.serviceHosts?.flatMap((host) => (host.includes("*") ? [] : [host, `api.${host}`]));
    this.absorb({ secret: what, issuer });
  }

  /** Says what the program prints, where that is known. */
  print(output: Word): void {
    const value = toValue(output);
    this.printed ??= [];
    this.printed.push(value);
    this.absorb(value.taint);
  }

  /** Ends the program: settles where its taint went, and returns what it prints. */
  finish(): Value {
    this.absorb(packedSecret(this));
    const { taint, recipients, analysis } = this;
    for (const { name } of recipients ?? []) analysis.sends.push({ recipient: name, frame: this.frame });
    const stranger = taint?.secret && recipients?.find(({ name, hasBody }) => hasBody || !taint.issuer?.includes(name));
    if (stranger) this.act("send secret", `sends ${taint.secret} to ${stranger.name}`);
    if (taint?.shell && recipients?.[0]) this.act("send shell", `connects ${taint.shell} to ${recipients[0].name}`);
    // A program with a registry is a package manager or a build tool, and runs the scripts of what it is given.
    if (this.downloadedPackage && this.isOpaque && this.serviceHosts?.length)
      this.act("execute download", `builds or installs ${this.downloadedPackage}`);
    for (const key of this.filled ?? []) {
      if (this.isOpaque) analysis.built.add(key);
      const content = analysis.written.get(key) ?? unknown();
      analysis.written.set(key, { ...content, taint: mergeTaint(content.taint, taint) });
    }
    if (!this.printed) return unknown(undefined, taint);
    const output = concat(this.printed);
    return output.taint === taint ? output : { ...output, taint };
  }

  /** States an effect, as caused by this program. */
  add(effect: Effect): void {
    effect.span = this.frame.span;
    effect.by = this.frame.by;
    this.analysis.add(effect);
  }

  protected folderAt(folder: Word): string {
    const path = absolute(asPaths(toValue(folder)), this.frame.cwd);
    return MARK.test(path) || this.frame.elsewhere ? path : this.analysis.disk.resolve(path);
  }

  protected fileText(path: string): string | undefined {
    // A secret's content must not find its way into an effect, and so into the log.
    if (this.analysis.scope.secret(path) || this.analysis.scope.isVantaKey(path)) return undefined;
    const text = this.world.text(path, MAX_TEXT);
    this.analysis.spend(5 + ((text?.length ?? 0) >> 6));
    return text;
  }
}
