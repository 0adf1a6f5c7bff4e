// What the sandbox has refused one command, and which of that is worth telling. Tools try much that they can do without.
import { isBelow, isWithin, parentOf } from "../../core/scope/paths.ts";
import { STARTUP_FILE } from "../../core/scope/protected.ts";
import { Scope } from "../../core/scope/scope.ts";
import { gitFoldersOf } from "../../platform/project.ts";
import { visible } from "../../platform/visible.ts";
import { realPath, type World } from "../../platform/world.ts";
import { asRefused, distinctOpenings, isSameOpening, type Opening } from "./openings.ts";

/** When a refusal is told: always, only if the command fails, or only if its output names it. */
type Weight = "always" | "on-failure" | "if-named";

interface Refusal extends Opening {
  weight: Weight;
  /** Nobody is asked to open it. */
  isFinal?: boolean;
}

export interface Telling {
  /** "the sandbox refused …", on one line. */
  sentence: string;
  /** What a person could open. */
  openings: Opening[];
}

const IDLE_WRITE =
  /^\/(?:dev|proc|sys)\/|\/__pycache__(?:\/|$)|\/_tmp_\w+$|\/\.(?:package|global)-cache|\/(?:telemetry|fontconfig|\.pki|configstore)(?:\/|$)|\/\.config(?:\/go)?$/;
const IDLE_SOCKET = /\/(?:nscd|systemd|dbus|avahi-daemon|pulse|cups)\/|\/(?:bus|pipewire-\d)$/;
const DISPLAY_SOCKET = /\/(?:\.X11-unix\/|wayland-)/;
const IDLE_HOST = /(?:^|[.-])(?:telemetry|analytics|metrics|checkpoint|posthog|scarf)[.-]/;
const BROWSER = /^(?:chrom|headless_shell|firefox|msedge)/;
const BROWSER_MAKER = /(?:^|\.)(?:google|googleapis|gstatic|gvt\d|mozilla|firefox|duckduckgo)(?:\.\w+)?:\d+$/;
const REPORTS_REFUSAL = /denied|not permitted|read-only|no such file|ENOENT|EACCES|EROFS|cannot|unable/i;
const MISSES_VARIABLE = /missing|not (?:set|found|defined)|must be|required|unset|unbound|undefined|KeyError/i;
/** Some tools do not name the file that they miss. */
const MISSED_SIGN_INS = {
  ".aws": /Unable to locate credentials|Could not load credentials/,
  ".npmrc": /\bE401\b|ENEEDAUTH|FETCH_401/,
  ".pgpass": /no password supplied/,
  ".ssh": /Host key verification failed|Permission denied \(publickey/,
};
const NEEDS_PRIVILEGE = /"no new privileges" flag|sudo must be owned by uid 0|effective uid is not 0/;
const PASSING_NAME = /\/(?:\.?te?mp\w{4,}|[^/]*[\da-f]{8}[^/]*)$/i;
const MAX_KEPT = 200;
const MAX_TOLD = 5;

export class Refusals {
  readonly #world: World;
  readonly #scope: Scope;
  readonly #told: Opening[] = [];
  #untold: Refusal[] = [];

  constructor(world: World) {
    this.#world = world;
    this.#scope = new Scope(world);
  }

  write(path: string, program = ""): void {
    const scope = this.#scope;
    const repository = gitFoldersOf(this.#world.root)?.common;
    if (repository && isWithin(path, repository)) {
      const what = STARTUP_FILE.test(path.replace(/\.lock$/, "")) ? "settings" : "history";
      // Git refreshes its index in passing, even when it only reads.
      this.#add({ kind: "git", what, weight: path.endsWith("/index.lock") ? "on-failure" : "always" });
      return;
    }
    const shown = scope.show(path);
    const isFinal = scope.guarded(path, true) !== undefined;
    const isToolState = /^~\/\.[^/]+\/|^\/(?:usr|var|opt)\//.test(shown) || scope.isRegenerable(path);
    const isGrave = isFinal || STARTUP_FILE.test(shown) || scope.secret(path) !== undefined;
    const isIdle = IDLE_WRITE.test(path) || (BROWSER.test(program) && /^~\/\.|^\/(?:usr|var)\//.test(shown));
    const weight = isIdle ? "if-named" : isToolState && !isGrave ? "on-failure" : "always";
    this.#add({ kind: "write", what: path, weight, isFinal });
  }

  connection(address: string, program = ""): void {
    const isBrowser = BROWSER.test(program);
    const isIdle = IDLE_HOST.test(address) || (isBrowser && BROWSER_MAKER.test(address));
    const isFinal = this.#world.kernelPorts.some((port) => address === `localhost:${port}`);
    const weight = isIdle ? "if-named" : isBrowser ? "on-failure" : "always";
    this.#add({ kind: "connect", what: address, weight, isFinal });
  }

  socket(path: string): void {
    const weight = IDLE_SOCKET.test(path) ? "if-named" : DISPLAY_SOCKET.test(path) ? "on-failure" : "always";
    this.#add({ kind: "socket", what: path, weight, isFinal: isWithin(path, this.#world.vantaHome) });
  }

  signal(target: string): void {
    this.#add({ kind: "outside", what: `a signal to ${target}, which it did not start`, weight: "always" });
  }

  /** A hidden file, an unset variable and a program that needs root leave no trace but in what the command says of them. */
  readOutput(output: string, hidden: string[], unset: string[]): void {
    const missing = output.split("\n").filter((line) => MISSES_VARIABLE.test(line));
    for (const name of unset.filter((each) => missing.some((line) => line.includes(each)))) {
      this.#add({ kind: "variable", what: name, weight: "always" });
    }
    for (const [name, complaint] of Object.entries(MISSED_SIGN_INS)) {
      const what = realPath(`${this.#world.home}/${name}`);
      if (hidden.includes(what) && complaint.test(output)) this.#add({ kind: "read", what, weight: "always" });
    }
    if (NEEDS_PRIVILEGE.test(output)) this.#add({ kind: "outside", what: "another user's rights", weight: "always" });
    const complaints = output.split("\n").filter((line) => REPORTS_REFUSAL.test(line));
    const isNamed = (what: string): boolean =>
      complaints.some((line) => line.includes(what) || line.includes(this.#scope.show(what)));
    for (const refusal of this.#untold) if (isNamed(refusal.what)) refusal.weight = "always";
    for (const store of hidden.filter(isNamed)) {
      const inside = this.#world.names(store).map((name) => `${store}/${name}`);
      const isFinal = this.#scope.guarded(store) !== undefined;
      // In a hidden folder everything is missing, also what is missing outside.
      const paths = this.#world.entry(store) === "folder" ? inside.filter(isNamed) : [store];
      for (const what of paths) this.#add({ kind: "read", what, weight: "always", isFinal });
    }
  }

  /** What has not been told yet, and is worth it. */
  tell(hasFailed: boolean): Telling | undefined {
    const isDue = ({ weight }: Refusal): boolean => weight === "always" || (hasFailed && weight === "on-failure");
    const due = this.#untold.filter(isDue);
    if (due.length === 0) return undefined;
    this.#untold = this.#untold.filter((refusal) => !isDue(refusal));
    this.#told.push(...due);
    const all = distinctOpenings(due.map((refusal) => this.#widened(refusal, due)));
    const listed = all.slice(0, MAX_TOLD);
    const phrases = listed.map(
      (refusal) => asRefused(refusal, (path) => this.#scope.show(path)) + (refusal.isFinal ? " (protected)" : ""),
    );
    const more = all.length > MAX_TOLD ? ` and ${all.length - MAX_TOLD} more` : "";
    return {
      sentence: visible(`the sandbox refused ${phrases.join(", ")}${more}`.replaceAll("\n", "\\n")),
      openings: listed.filter(({ isFinal }) => !isFinal).map(({ kind, what }) => ({ kind, what })),
    };
  }

  /** Many writes in one folder, or one to a name that will differ next time, are a wish for the folder. */
  #widened(refusal: Refusal, all: Refusal[]): Refusal {
    if (refusal.kind !== "write" || refusal.isFinal) return refusal;
    const writes = all.filter(({ kind }) => kind === "write");
    const outermost = writes.find(({ what }) => isBelow(refusal.what, what) && !isWithin(this.#world.root, what));
    if (outermost) return this.#widened(outermost, all);
    const folder = parentOf(refusal.what);
    const isBusy = writes.filter(({ what }) => isBelow(what, folder)).length > MAX_TOLD;
    return (isBusy || PASSING_NAME.test(refusal.what)) && !this.#scope.vital(folder)
      ? { ...refusal, what: folder }
      : refusal;
  }

  #add(refusal: Refusal): void {
    const isKnown = (each: Opening): boolean => isSameOpening(each, refusal);
    const known = this.#untold.find(isKnown);
    if (known && refusal.weight === "always") known.weight = "always";
    // What is idle must not crowd out the rest.
    const room = refusal.weight === "always" ? 2 * MAX_KEPT : MAX_KEPT;
    if (!known && !this.#told.some(isKnown) && this.#untold.length + this.#told.length < room)
      this.#untold.push(refusal);
  }
}
