import type { Target } from "../core/effect.ts";
import { matchesGlob } from "../core/scope/glob.ts";
import { childOf, foldCase, isBelow, isHarmlessDevice, isWithin, nameOf, parentOf } from "../core/scope/paths.ts";
import type { Entry, World } from "../platform/world.ts";

const MAX_LINKS = 40;
const MAX_MATCHES = 2000;

type Removal = Exclude<Target, { kind: "unknown" }>;

/** Whether a removal may take a folder with it. A glob does when its last part matches any name on the way there. */
function takes(removal: Removal, path: string): boolean {
  if (removal.kind === "path") return isWithin(path, removal.path);
  const names = isBelow(path, removal.path) ? path.slice(childOf(removal.path, "").length).split("/") : [];
  return names.some((name) => matchesGlob(nameOf(removal.glob ?? "*"), name));
}

/** The disk as one action sees it: what is there now, and what the action's earlier commands will have made. */
export class Disk {
  /** A link that was followed although the action first replaces it, which may or may not succeed. */
  doubtfulLink: string | undefined;
  /** Set by options of the shell, such as `dotglob` and `nocaseglob`. */
  globsMatchDotFiles = false;
  globsIgnoreCase = false;
  private readonly world: World;
  private readonly spend: (steps: number) => void;
  private readonly entries = new Map<string, Entry | undefined>();
  private links: Map<string, { target: string; replaces: boolean }> | undefined;
  private expected: Map<string, Set<string>> | undefined;
  private removed: Set<string> | undefined;
  /** What the action removes, and the folders that it is sure to make, in order. */
  private readonly history: (Removal | { made: string })[] = [];

  constructor(world: World, spend: (steps: number) => void = () => {}) {
    this.world = world;
    this.spend = spend;
  }

  entry(path: string): Entry | undefined {
    // The root is a real path, so nothing on the way to it needs a look.
    if (isWithin(this.world.root, path)) return "folder";
    if (this.entries.has(path)) return this.entries.get(path);
    this.spend(1);
    const entry = this.world.entry(path);
    this.entries.set(path, entry);
    return entry;
  }

  /** Notes something that will exist. A folder brings those above it. */
  expect(path: string, entry: Entry): void {
    const now = this.entry(path);
    if (entry === "folder" && !isWithin(this.world.root, path)) this.history.push({ made: path });
    if (entry !== "link" && now !== undefined && !(now === "file" && this.mayBeGone(path))) return;
    const parent = parentOf(path);
    this.entries.set(path, entry);
    this.expected ??= new Map();
    this.expected.set(parent, (this.expected.get(parent) ?? new Set<string>()).add(nameOf(path)));
    if (entry === "folder") this.expect(parent, "folder");
  }

  expectLink(path: string, target: string): void {
    const replaces = this.entry(path) === "link" || this.entry(path) === "folder";
    this.expect(path, "link");
    this.links = (this.links ?? new Map()).set(path, { target, replaces });
  }

  /** Notes that a path, or something below it, may be gone. It still counts as there, since the removal may fail. */
  expectRemoval(target: Removal): void {
    this.removed = (this.removed ?? new Set<string>()).add(target.path);
    this.history.push(target);
  }

  /** Reads commands that may not run. The folders that they make are sure to be there only among themselves. */
  provisionally<T>(read: () => T): T {
    const start = this.history.length;
    const result = read();
    for (const change of this.history.splice(start)) if (!("made" in change)) this.history.push(change);
    return result;
  }

  /** Whether a folder is there, whichever of the earlier commands ran. */
  isSureFolder(path: string): boolean {
    if (this.entry(path) !== "folder") return false;
    this.spend(this.history.length >> 3);
    const last = this.history.findLast((change) =>
      "made" in change ? isWithin(change.made, path) : takes(change, path),
    );
    if (last) return "made" in last;
    return !this.expected?.get(parentOf(path))?.has(nameOf(path));
  }

  mayBeGone(path: string): boolean {
    return path !== "/" && this.removed !== undefined && (this.removed.has(path) || this.mayBeGone(parentOf(path)));
  }

  private linkTarget(path: string): string {
    const expected = this.links?.get(path);
    if (expected?.replaces) this.doubtfulLink = path;
    return expected?.target ?? this.world.linkTarget(path);
  }

  /** The real path of an absolute one, which need not exist. `..` is taken after links, as the system takes it. */
  resolve(path: string, followLast = true): string {
    const { root } = this.world;
    if (path === root) return root;
    let real = isBelow(path, root) ? root : "/";
    let rest = real === "/" ? path : path.slice(root.length + 1);
    let missing = false;
    let links = 0;
    for (let isLast = false; !isLast; ) {
      const slash = rest.indexOf("/");
      isLast = slash < 0;
      const name = isLast ? rest : rest.slice(0, slash);
      rest = rest.slice(slash + 1);
      if (name === "" || name === ".") continue;
      if (name === "..") {
        real = parentOf(real);
        missing = false;
        continue;
      }
      const next = childOf(real, name);
      const entry: Entry | undefined = missing || isOurOwn(next) ? undefined : this.entry(next);
      missing = entry === undefined;
      if (entry === "link" && (followLast || !isLast) && links++ < MAX_LINKS) {
        const target = this.linkTarget(next);
        if (target.startsWith("/")) real = "/";
        rest = isLast ? target : `${target}/${rest}`;
        isLast = false;
      } else {
        real = name === "root" && /^\/proc\/[\w-]+\/root$/.test(next) ? "/" : next;
        missing &&= real !== "/";
      }
    }
    return real;
  }

  names(folder: string): string[] {
    const names = this.world.names(folder);
    this.spend(1 + (names.length >> 5));
    const expected = this.expected?.get(folder);
    return expected ? [...new Set([...names, ...expected])] : names;
  }

  /** The paths that a glob matches now, with their last link not followed. `**` is read as one `*`. */
  matches(folder: string, glob: string): string[] {
    let paths = [folder];
    for (const part of glob.split("/").filter(Boolean)) {
      const fold = (text: string): string => foldCase(text, this.world.foldsCase || this.globsIgnoreCase);
      const matches = (name: string): boolean =>
        (name[0] !== "." || part[0] === "." || this.globsMatchDotFiles) && matchesGlob(fold(part), fold(name));
      paths = paths.slice(0, MAX_MATCHES).flatMap((path) => {
        const parent = this.resolve(path);
        const names = /[*?[\\]/.test(part) ? this.names(parent).filter(matches) : [part];
        return names.map((name) => childOf(parent, name)).filter((child) => names[0] !== part || this.entry(child));
      });
    }
    return paths.slice(0, MAX_MATCHES);
  }
}

/** Links that would lead to this process's files, where the command would find its own. */
const isOurOwn = (path: string): boolean =>
  (path.startsWith("/dev/") && (path === "/dev/fd" || isHarmlessDevice(path))) || path.startsWith("/proc/");
