import type { Homes } from "../platform/home.ts";
import { buildVersion } from "../platform/installation.ts";
import { Assessor } from "./assessor.ts";
import { Containment } from "./containment/containment.ts";
import { Notifier } from "./notifier.ts";
import { Pauses } from "./pauses.ts";
import { Permissions } from "./permissions.ts";
import type { Checkout } from "./project.ts";
import { Projects } from "./projects.ts";
import type { StreamEvent } from "./protocol.ts";
import { Queue } from "./queue.ts";
import { Sessions } from "./sessions.ts";
import { SessionIndex } from "./story/session-index.ts";
import { newSecret, Tokens } from "./tokens.ts";
import { Undo } from "./undo.ts";

/** The state of the resident process. */
export class Kernel implements Homes {
  readonly home: string;
  readonly vantaHome: string;
  readonly version: string = buildVersion();
  readonly handshake = { hello: newSecret(), proof: newSecret() };
  readonly assessor: Assessor = new Assessor(this);
  readonly tokens: Tokens;
  readonly projects: Projects;
  readonly queue: Queue;
  readonly permissions: Permissions;
  readonly sessions: Sessions;
  readonly pauses: Pauses;
  readonly notifier: Notifier;
  readonly sessionIndex: SessionIndex;
  readonly undo: Undo;
  readonly containment: Containment;
  readonly #listeners = new Set<(event: StreamEvent) => void>();
  port = 0;
  /** True when the default port was wanted and someone else had it. */
  displaced = false;
  /** Where `vanta serve` was started. A kernel that was started on demand has no project of its own. */
  servedFrom?: Checkout;

  constructor({ home, vantaHome }: Homes) {
    this.home = home;
    this.vantaHome = vantaHome;
    this.tokens = new Tokens(vantaHome);
    this.projects = new Projects(this);
    this.queue = new Queue(this);
    this.permissions = new Permissions(this, this.assessor);
    this.sessions = new Sessions(vantaHome);
    this.pauses = new Pauses(vantaHome);
    this.notifier = new Notifier(this);
    this.sessionIndex = new SessionIndex(this);
    this.undo = new Undo(this);
    this.containment = new Containment(this);
  }

  get url(): string {
    return `http://127.0.0.1:${this.port}`;
  }

  publish(event: StreamEvent): void {
    for (const listener of this.#listeners) listener(event);
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (event: StreamEvent) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}
