// What each command of a session was refused, what its person is being asked, and what they have opened.
import { RecentMap } from "../../platform/recent.ts";
import { distinctOpenings, isSameOpening, type Opening } from "./openings.ts";

const MAX_COMMANDS = 2000;
const MAX_ASKED = 8;
/** `vanta exec` has no session for a yes to end with. */
const SESSIONLESS_MS = 60 * 60_000;

/** An outcome of the gate. */
export interface Heard {
  decision: string;
  layer?: string;
  approval?: { id: number };
}

/** Where a person's yeses are kept: with the session, so that they outlive the kernel and can be revoked. */
export interface GrantKeeper {
  openedFor(command: string): Opening[];
  open(command: string, openings: Opening[]): void;
}

/** Of one command in one session. */
export class Wishes {
  readonly root: string;
  readonly name: string;
  /** What the next try asks for. */
  refused: Opening[] = [];
  /** What the question now out names. A later refusal must not join a question that the person has read. */
  asked?: { openings: Opening[]; command: string; approval?: number };
  readonly since: number = Date.now();
  readonly #keeper: () => GrantKeeper | undefined;
  #grantedWithoutSession: Opening[] = [];

  constructor(root: string, name: string, keeper: () => GrantKeeper | undefined) {
    this.root = root;
    this.name = name;
    this.#keeper = keeper;
  }

  get granted(): Opening[] {
    return this.#keeper()?.openedFor(this.name) ?? this.#grantedWithoutSession;
  }

  refuse(openings: Opening[]): void {
    const isNew = (opening: Opening): boolean => !this.granted.some((each) => isSameOpening(each, opening));
    this.refused = distinctOpenings([...openings.filter(isNew), ...this.refused]).slice(0, MAX_ASKED);
  }

  /** Follows the question through the gate. Returns what it names when it is handed to a host's prompt. */
  hear({ decision, layer, approval }: Heard, isPrompted: boolean): Opening[] | undefined {
    const { asked } = this;
    if (!asked) return undefined;
    if (layer === "sandbox" && isPrompted) return this.#settle();
    if (layer === "sandbox" && approval) {
      asked.approval = approval.id;
    } else if (asked.approval === undefined) {
      // It was never put to anybody. An approval that was given beforehand is no answer to it.
      if (approval) this.asked = undefined;
      else this.#settle();
    } else if (asked.approval === approval?.id && decision !== "ask") {
      const openings = this.#settle();
      if (decision === "allow") this.grant(openings);
    }
    return undefined;
  }

  #settle(): Opening[] {
    const openings = this.asked?.openings ?? [];
    this.asked = undefined;
    this.refused = this.refused.filter((each) => !openings.some((asked) => isSameOpening(asked, each)));
    return openings;
  }

  grantAsked(): void {
    this.grant(this.#settle());
  }

  grant(openings: Opening[]): void {
    const keeper = this.#keeper();
    if (keeper) keeper.open(this.name, openings);
    else this.#grantedWithoutSession = distinctOpenings([...this.granted, ...openings]);
  }
}

export interface Actor {
  agent?: string;
  session?: string;
}

export interface Asker extends Actor {
  root: string;
  sessionKey?: string;
}

export interface GrantKeepers {
  byKey(sessionKey: string): GrantKeeper | undefined;
}

/** What is forgotten is refused again, and then asked again. */
export class Questions {
  readonly #wishes = new RecentMap<string, Wishes>(MAX_COMMANDS);
  readonly #sessions: GrantKeepers;

  constructor(sessions: GrantKeepers) {
    this.#sessions = sessions;
  }

  open({ root, agent, session, sessionKey }: Asker, commandName: string): Wishes {
    const key = JSON.stringify([root, agent, session, sessionKey, commandName]);
    const known = this.#wishes.get(key);
    if (known && (session !== undefined || Date.now() - known.since < SESSIONLESS_MS)) return known;
    const wishes = new Wishes(root, commandName, () => (sessionKey ? this.#sessions.byKey(sessionKey) : undefined));
    this.#wishes.set(key, wishes);
    return wishes;
  }

  askedIn(root: string, approval: number): Wishes | undefined {
    return [...this.#wishes.values()].find((wishes) => wishes.root === root && wishes.asked?.approval === approval);
  }
}
