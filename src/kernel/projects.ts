import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { headFile } from "../audit/head.ts";
import { cameFromAnotherProject } from "../audit/origin.ts";
import { Latest } from "../hooks/latest.ts";
import { messageOf, VantaError } from "../platform/errors.ts";
import { makePrivateFolder, readText, writeAtomic } from "../platform/files.ts";
import { mainRootOf, realFolder } from "../platform/project.ts";
import { formerRootOf, identityOf, lookalikeOf, readRecord, recordFolder } from "../platform/project-identity.ts";
import { knownRoots, projectIdOf, rootOfId, stateDirOf } from "../platform/project-state.ts";
import { secretsOf } from "../secrets/secrets.ts";
import { type Checkout, Project, type ProjectParts } from "./project.ts";
import { movePolicy, type PolicyParts, rootsWithPolicy } from "./project-policy.ts";

type Named = Pick<Project, "id" | "root">;

export interface ProjectsParts extends ProjectParts, PolicyParts {
  sessionIndex: { release(project: Project): void };
  undo: { followMove(from: Named, to: Named): void };
}

const IDLE_MS = 300_000;

/** The projects that this kernel has served. Each is opened when first needed, and followed when it is renamed. */
export class Projects {
  readonly #kernel: ProjectsParts;
  /** By id. An idle project is a few strings, and holds no file open. */
  readonly #projects = new Map<string, Project>();
  /** The identity of the folder that was last found at each project's root. */
  readonly #identities = new WeakMap<Project, string>();
  readonly #policyRecorded = new Latest<Project[]>();

  constructor(kernel: ProjectsParts) {
    this.#kernel = kernel;
  }

  /** Ask again for each action: the folder at a path can change. */
  checkout(folder: string): Checkout {
    const root = realFolder(folder);
    // Whatever is logged or queued next is masked with the project's secrets as they are now.
    secretsOf({ root, home: this.#kernel.home }).refresh();
    return { root, project: this.#current(mainRootOf(root)) };
  }

  byId(id: string): Project | undefined {
    const known = this.#projects.get(id);
    if (known) return existsSync(known.stateDir) ? known : undefined;
    const root = rootOfId(this.#kernel.vantaHome, id);
    return root === undefined ? undefined : this.#at(root);
  }

  /** Every known project whose folder is still there, sorted by root. */
  all(): Project[] {
    return knownRoots(this.#kernel.vantaHome)
      .filter((root) => existsSync(root))
      .map((root) => this.#at(root));
  }

  /** Notes the folders that have rules or trust but that no agent has worked in yet, so that these can follow too. */
  recordFoldersWithPolicy(): void {
    const { rules, settings, hooks } = this.#kernel.permissions.files;
    this.#policyRecorded.of([rules.read(), settings.read(), hooks.grants.read()], () => {
      const roots = rootsWithPolicy(this.#kernel).filter((root) => existsSync(root));
      return roots.map((root) => this.#current(realFolder(root)));
    });
  }

  /** The operator's word on whether a project is the one that was at another root. */
  settle(project: Project, isSame: boolean, by: string, from: string | undefined = project.maybeMovedFrom): void {
    if (from === undefined) {
      throw new VantaError("conflict", `${project.root} is not taken for a moved project; name the root that it had`);
    }
    if (!isSame) {
      project.log({ kind: "policy", event: `this is not the project that was in ${from}`, by });
      this.#note(project, undefined);
    } else if (from === project.root || (existsSync(from) && from !== project.maybeMovedFrom)) {
      throw new VantaError("conflict", `${from} is still there, so this is at most a copy of it`);
    } else if (existsSync(stateDirOf(this.#kernel.vantaHome, from)) || rootsWithPolicy(this.#kernel).includes(from)) {
      this.#follow(project, from, by);
    } else {
      throw new VantaError("missing", `Vanta knows of no project in ${from}`);
    }
  }

  closeIdle(): void {
    for (const project of this.#projects.values()) project.closeIfUnusedSince(Date.now() - IDLE_MS);
  }

  close(): void {
    for (const project of this.#projects.values()) project.close();
  }

  #at(mainRoot: string): Project {
    const id = projectIdOf(mainRoot);
    const project = this.#projects.get(id) ?? new Project(this.#kernel, mainRoot);
    this.#projects.set(id, project);
    return project;
  }

  /** The project of the folder that is at this root now. */
  #current(mainRoot: string): Project {
    const project = this.#at(mainRoot);
    const identity = identityOf(mainRoot);
    if (this.#identities.get(project) !== identity) {
      this.#recognise(project);
      this.#identities.set(project, identity);
    }
    return project;
  }

  /** Works out which project the folder at this root is: the one that was here, one that was renamed, or a new one. */
  #recognise(project: Project): void {
    const { vantaHome } = this.#kernel;
    const { root, stateDir } = project;
    const formerRoot = formerRootOf(vantaHome, root);
    let doubt = existsSync(stateDir)
      ? readRecord(vantaHome, root).maybeMovedFrom
      : lookalikeOf(vantaHome, root, rootsWithPolicy(this.#kernel));
    try {
      if (formerRoot !== undefined) {
        this.#follow(project, formerRoot, "kernel");
        return;
      }
    } catch (error) {
      console.error(`${root} was moved from ${formerRoot}, but could not be followed: ${messageOf(error)}`);
      doubt = formerRoot;
    }
    this.#note(project, doubt);
  }

  #note(project: Project, maybeMovedFrom: string | undefined): void {
    const { vantaHome } = this.#kernel;
    const { root, stateDir } = project;
    const rootFile = join(makePrivateFolder(stateDir), "root");
    if (readText(rootFile) !== root) writeAtomic(rootFile, root);
    recordFolder(vantaHome, root, maybeMovedFrom);
    project.reload();
    // A copy goes on with its own log, even when a hook is the first to see it.
    const place = { dir: join(root, ".vanta"), stateDir, vantaHome };
    if (!project.movedIn && maybeMovedFrom === undefined && cameFromAnotherProject(place)) project.moveIn();
  }

  /** The state folder moves last, so a move that was cut short is found and finished the next time. */
  #follow(project: Project, formerRoot: string, by: string): void {
    const { vantaHome, queue, undo } = this.#kernel;
    const former = this.#at(formerRoot);
    movePolicy(this.#kernel, formerRoot, project.root);
    // A new folder with the old name may have been worked in since, and then the records there are its own too.
    const [lastSeen] = readRecord(vantaHome, formerRoot).identities;
    const isInUse = existsSync(formerRoot) && lastSeen === identityOf(formerRoot);
    let setAside: string | undefined;
    if (!isInUse && existsSync(former.stateDir)) {
      for (const each of [former, project]) queue.expireAll(each);
      undo.followMove(former, project);
      setAside = this.#moveState(former, project);
    }
    this.#note(project, undefined);
    const kept = setAside ? `; what Vanta had for this path before is kept in ${setAside}` : "";
    project.log({ kind: "policy", event: `this project was moved here from ${formerRoot}${kept}`, by });
  }

  /** Returns where the state that was in its way went. */
  #moveState(from: Project, to: Project): string | undefined {
    // The log's head goes ahead of the rest when the log in the project's folder is opened first.
    if (existsSync(headFile(to.stateDir)) && !existsSync(headFile(from.stateDir))) return undefined;
    for (const project of [from, to]) {
      this.#kernel.sessionIndex.release(project);
      project.close();
    }
    let setAside: string | undefined;
    if (existsSync(to.stateDir)) {
      setAside = join(makePrivateFolder(join(this.#kernel.vantaHome, "replaced-projects")), `${to.id}-${Date.now()}`);
      renameSync(to.stateDir, setAside);
    }
    renameSync(from.stateDir, to.stateDir);
    from.reload();
    this.#identities.delete(from);
    return setAside;
  }
}
