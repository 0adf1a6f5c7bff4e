// Where a push really goes, by its refspecs, the branch that is checked out and git's settings.
import { BRANCHES, type Push } from "../../core/git-effect.ts";
import { matchesGlob } from "../../core/scope/glob.ts";
import type { Call } from "../programs/call.ts";
import { ANY, known, MARK, type Value } from "../value.ts";
import { maySkipHooks } from "./hooks.ts";
import { currentBranches, earlierChanges, hasRef, repositoryOf, state } from "./repository.ts";
import { expectSetting, Settings } from "./settings.ts";

const TAGS = "refs/tags/";
/** A push of more branches than this is stated as one of all that its pattern matches. */
const MAX_LISTED = 20;

/** One ref on the remote. Its name holds marks where it is only known at run time. */
interface Update {
  ref: string;
  /** What is pushed to it. Without one it is deleted. */
  source?: string;
  forced?: boolean;
}

/** A remote for a reason or a rule. An address may hold a password. */
export const remoteName = (remote: Value | undefined): string | null =>
  known(remote)?.replace(/(?<=:\/\/)[^/]*@/, "") ?? null;

function partsOf(refspec: string): { source: string; destination: string | undefined; forced: boolean } {
  const [, plus, source = "", destination] = /^(\+?)(.*?)(?::([^:]*))?$/s.exec(refspec) ?? [];
  return { source, destination, forced: plus === "+" };
}

/** What a pattern with at most one star makes of a ref; undefined when it does not match. */
function mapped(ref: string, source: string, destination: string): string | undefined {
  const [start = "", end] = source.split("*");
  if (end === undefined) return ref === source ? destination : undefined;
  return matchesGlob(source, ref)
    ? destination.replace("*", () => ref.slice(start.length, ref.length - end.length))
    : undefined;
}

/** One push, made while one branch is checked out. */
class PushPlan {
  readonly remote: Value | undefined;
  readonly #call: Call;
  readonly #settings: Settings;
  readonly #branch: string;

  /** `branch` is a mark when it is only known at run time, or when there is none. */
  constructor(call: Call, settings: Settings, branch: string) {
    this.#call = call;
    this.#settings = settings;
    this.#branch = branch;
    this.remote =
      call.operands[0] ??
      call.value("--repo") ??
      settings.get(`branch.${branch}.pushremote`) ??
      settings.get("remote.pushdefault") ??
      settings.get(`branch.${branch}.remote`) ??
      (branch === ANY || settings.failure ? undefined : { text: "origin" });
  }

  updates(): Update[] {
    const call = this.#call;
    const given = call.words.slice(1);
    if (call.has("--mirror") || this.#settings.isOn(`remote.${this.remote?.text}.mirror`))
      return [{ ref: "refs/*", source: "refs/*", forced: true }];
    const updates = given.flatMap((word, at) => {
      if (word === "tag" && at < given.length - 1) return [];
      const refspec = given[at - 1] === "tag" ? TAGS + word : word;
      return this.#ofRefspec(call.has("--delete") ? `:${refspec}` : refspec, true);
    });
    if (call.has("--all")) updates.push(...this.#ofRefspec(`${BRANCHES}*`));
    else if (given.length === 0 && !call.has("--tags")) updates.push(...this.#byDefault());
    if (call.has("--tags", "--follow-tags")) updates.push({ ref: `${TAGS}*`, source: `${TAGS}*` });
    return updates;
  }

  #byDefault(): Update[] {
    const stored = this.#storedRefspecs();
    if (stored.length > 0) return stored.flatMap((refspec) => this.#ofRefspec(refspec));
    const mode = this.#settings.get("push.default")?.text ?? "simple";
    if (this.#settings.failure || MARK.test(mode)) return [{ ref: ANY, source: ANY }];
    const source = BRANCHES + this.#branch;
    return mode === "matching" ? this.#ofRefspec(":") : [{ ref: this.#upstreamOf(source), source }];
  }

  /** `isGiven`: it stands on the command line, where the settings supply a missing destination. */
  #ofRefspec(refspec: string, isGiven = false): Update[] {
    const { source, destination, forced } = partsOf(refspec);
    if (source.startsWith("^")) return [];
    if (source === "" && destination) return [{ ref: this.#fullName(destination, destination), forced }];
    if (source === "") return this.#ofPattern(`${BRANCHES}*`, `${BRANCHES}*`, forced);
    if (source.includes("*")) return this.#ofPattern(source, destination ?? source, forced);
    const isHead = source === "HEAD" || source === "@";
    const head = BRANCHES + this.#branch;
    if (destination)
      return [
        { ref: this.#fullName(destination, source), source: isHead && this.#branch !== ANY ? head : source, forced },
      ];
    if (isHead) return [{ ref: head, source: head, forced }];
    const ref = this.#fullName(source, source);
    if (!isGiven) return [{ ref, source, forced }];
    for (const stored of this.#storedRefspecs().map(partsOf)) {
      const to = stored.destination && mapped(ref, this.#fullName(stored.source, stored.source), stored.destination);
      if (to) return [{ ref: this.#fullName(to, source), source, forced: forced || stored.forced }];
    }
    return [{ ref: this.#upstreamOf(ref), source, forced }];
  }

  #ofPattern(source: string, destination: string, forced: boolean): Update[] {
    const call = this.#call;
    const pruned = call.has("--prune") ? [{ ref: destination }] : [];
    const stored = source.startsWith(BRANCHES) ? repositoryOf(call)?.refs(BRANCHES).value : undefined;
    const made = earlierChanges(call).flatMap((effect) => {
      if (effect.git === "switch" && !effect.detached) return BRANCHES + (effect.branch ?? ANY);
      return effect.git === "ref" ? (effect.ref ?? BRANCHES + ANY) : [];
    });
    const listed = [...new Set([...(stored ?? []), ...made])].flatMap((local) => {
      const ref = mapped(local, source, destination);
      return ref === undefined ? [] : { ref, source: local, forced };
    });
    const isListed = stored && listed.length > 0 && listed.length <= MAX_LISTED;
    return [...(isListed ? listed : [{ ref: destination, source, forced }]), ...pruned];
  }

  /** A short name is a branch's, unless what is pushed to it is a tag. */
  #fullName(name: string, source: string): string {
    if (name.startsWith("refs/")) return name;
    if (/^(?:heads|tags)\//.test(name)) return `refs/${name}`;
    const isTag =
      name === source && !MARK.test(name) && hasRef(this.#call, TAGS + name) && !hasRef(this.#call, BRANCHES + name);
    return (isTag ? TAGS : BRANCHES) + name;
  }

  /** Under other settings, git pushes a branch to the one of the same name, or refuses. */
  #upstreamOf(ref: string): string {
    const followsUpstream = /^(?:upstream|tracking)$/.test(this.#settings.get("push.default")?.text ?? "");
    const upstream = followsUpstream
      ? this.#settings.get(`branch.${ref.replace(BRANCHES, "")}.merge`)?.text
      : undefined;
    return upstream === undefined ? ref : this.#fullName(upstream, "");
  }

  #storedRefspecs(): string[] {
    return this.#settings.all(`remote.${this.remote?.text}.push`).flatMap(({ text }) => text || []);
  }
}

function mannerOf(call: Call, { forced, source }: Update): Push["how"] {
  if (forced || call.has("--force")) return "force";
  if (source === undefined) return "delete";
  return call.has("--force-with-lease") ? "lease" : "advance";
}

export function statePush(call: Call): void {
  const settings = new Settings(call);
  const stated = new Set<string>();
  for (const branch of currentBranches(call)) {
    const plan = new PushPlan(call, settings, branch ?? ANY);
    for (const update of plan.updates()) {
      const [ref = null, source] = [update.ref, update.source].map((name) => (name && MARK.test(name) ? null : name));
      const push: Push = { git: "push", remote: remoteName(plan.remote), ref, source, how: mannerOf(call, update) };
      if (stated.size < stated.add(JSON.stringify(push)).size) state(call, push);
    }
    if (call.has("--set-upstream") && plan.remote) expectSetting(call, `branch.${branch}.remote`, plan.remote);
  }
  maySkipHooks(call, "pre-push");
  if (settings.failure)
    call.add({ kind: "unreadable", what: `cannot tell where or how it pushes, since ${settings.failure}` });
  if (call.operands.some(({ text }) => text[0] === ANY))
    call.unreadable("pushes with a word that is only known at run time, and may force it");
}
