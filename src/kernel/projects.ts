import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { cameFromAnotherProject } from "../audit/origin.ts";
import { readText } from "../platform/files.ts";
import { mainRootOf, realFolder } from "../platform/project.ts";
import { type Checkout, Project, type ProjectParts, projectIdOf, stateDirOf } from "./project.ts";

/** The projects that this kernel has served. Each is opened when first needed. */
export class Projects {
  readonly #kernel: ProjectParts;
  readonly #open = new Map<string, Project>();

  constructor(kernel: ProjectParts) {
    this.#kernel = kernel;
  }

  checkout(folder: string): Checkout {
    const root = realFolder(folder);
    return { root, project: this.#at(mainRootOf(root)) };
  }

  byId(id: string): Project | undefined {
    const open = this.#open.get(id);
    if (open) return open;
    const root = readText(join(stateDirOf(this.#kernel.vantaHome, id), "root"));
    return root === undefined ? undefined : this.#at(root);
  }

  /** Every known project whose folder is still there, sorted by root. */
  all(): Project[] {
    const dir = join(this.#kernel.vantaHome, "projects");
    return (existsSync(dir) ? readdirSync(dir, { withFileTypes: true }) : [])
      .flatMap((entry) => (entry.isDirectory() ? (this.byId(entry.name) ?? []) : []))
      .filter((project) => existsSync(project.root))
      .sort((a, b) => (a.root < b.root ? -1 : 1));
  }

  close(): void {
    for (const project of this.#open.values()) project.close();
  }

  #at(mainRoot: string): Project {
    const id = projectIdOf(mainRoot);
    const open = this.#open.get(id);
    if (open) return open;
    const project = new Project(this.#kernel, mainRoot);
    // A project that was moved or copied goes on with its own log, even when a hook is the first to see it.
    const place = { dir: join(mainRoot, ".vanta"), stateDir: project.stateDir, vantaHome: this.#kernel.vantaHome };
    if (!project.movedIn && cameFromAnotherProject(place)) project.moveIn();
    this.#open.set(id, project);
    return project;
  }
}
