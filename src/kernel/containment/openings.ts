// What a person can open to a contained command, beyond what its effects give.

/**
 * `what` is a host and port for `connect`, a name for `variable`, and a real path for `socket`, `read` and `write`. For `git` it is
 * `history` or `settings`, and for `outside` why the command cannot work inside.
 */
export interface Opening {
  kind: "connect" | "socket" | "read" | "write" | "variable" | "git" | "outside";
  what: string;
}

type Show = (path: string) => string;

const gitPart = (what: string): string => (what === "settings" ? "git's settings and hooks" : "the git repository");

/** Follows "the sandbox refused". */
export function asRefused({ kind, what }: Opening, show: Show): string {
  if (kind === "connect") return `a connection to ${what}`;
  if (kind === "socket") return `a connection to the socket ${show(what)}`;
  if (kind === "read") return `a read of ${show(what)}`;
  if (kind === "variable") return `the variable ${what}`;
  if (kind === "outside") return what;
  return `a write to ${kind === "git" ? gitPart(what) : show(what)}`;
}

/** Follows "`npm test` wants". */
export function asWanted({ kind, what }: Opening, show: Show): string {
  if (kind === "connect") return what;
  if (kind === "socket") return `the socket ${show(what)}`;
  if (kind === "variable") return `the variable ${what}`;
  if (kind === "outside") return `to run outside the sandbox, for ${what}`;
  return `to ${kind === "git" ? `change ${gitPart(what)}` : `${kind} ${show(what)}`}`;
}

export const isOutside = ({ kind }: Opening): boolean => kind === "outside";

export const isSameOpening = (a: Opening, b: Opening): boolean => a.kind === b.kind && a.what === b.what;

export const distinctOpenings = <Each extends Opening>(openings: Each[]): Each[] =>
  openings.filter((opening, at) => openings.findIndex((each) => isSameOpening(each, opening)) === at);
