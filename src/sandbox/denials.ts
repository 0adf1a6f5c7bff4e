import { isLoopback } from "../core/scope/address.ts";
import { isWithin } from "../core/scope/paths.ts";
import { Scope } from "../core/scope/scope.ts";
import type { World } from "../platform/world.ts";
import type { Grants } from "./grants.ts";
import type { Attempts } from "./keeper.ts";
import type { Layout } from "./layout.ts";
import type { Ended } from "./process.ts";

const MAX_LISTED = 5;
const NO_NETWORK = /network is unreachable|ENETUNREACH|EAI_AGAIN|failure in name resolution|could not resolve host/i;
const NO_LISTENER = /ECONNREFUSED|connection refused|couldn't connect to server/i;
const NO_SOCKET = /(?:listen|connect) EPERM|(?:socket|\.sock).*operation not permitted/i;

const listed = (names: string[]): string =>
  names.slice(0, MAX_LISTED).join(", ") + (names.length > MAX_LISTED ? ` and ${names.length - MAX_LISTED} more` : "");

/** What the sandbox refused a command, and what to do about it. */
export function explainDenials(
  world: World,
  { grants, layout }: { grants: Grants; layout: Layout },
  attempts: Attempts & { setAside: string[] },
  { code, tail }: Ended,
): string[] {
  const scope = new Scope(world);
  const denials: string[] = [];
  const say = (names: string[], sentence: (list: string) => string): void => {
    if (names.length > 0) denials.push(sentence(listed(names.map((name) => scope.show(name)))));
  };
  // `mkdir -p` tries every folder on its way, and many programs do without a cache that they cannot write.
  const isIdle = (path: string): boolean =>
    /^\/(?:dev|proc)\//.test(path) ||
    layout.writable.some((open) => isWithin(open, path)) ||
    (code === 0 && scope.isRegenerable(path));
  const writes = attempts.writes.filter((path) => !isIdle(path));
  const isProtected = (path: string): boolean => scope.rootOf(path) !== undefined || scope.guarded(path) !== undefined;
  say(
    writes.filter(isProtected),
    (list) => `the sandbox refused a write to ${list}: protected, or not named by the command`,
  );
  say(
    writes.filter((path) => !isProtected(path)),
    (list) =>
      `the sandbox refused a write to ${list}: outside the project; use $TMPDIR, or name the path in a command of its own`,
  );
  say(attempts.setAside, (list) => `the sandbox set aside ${list}: protected, and the command did not name it`);
  say(
    attempts.hosts,
    (list) => `the sandbox refused a connection to ${list}: the command does not name that host and port`,
  );

  // A hidden file and a missing route leave no trace but in what the program says of them.
  const isMentioned = (path: string): boolean => tail.includes(path) || tail.includes(scope.show(path));
  if (/denied|no such file|ENOENT|EACCES/i.test(tail)) {
    say(
      layout.hidden.filter(isMentioned),
      (list) => `the sandbox hides ${list}: credentials and Vanta's state open only to a command that names them`,
    );
  }
  if (code === 0) return denials;
  say(
    grants.withheld.map(({ name }) => name),
    (list) =>
      `the sandbox hid the credentials for ${list} from code that the kernel cannot read: run that step on its own`,
  );
  if (NO_NETWORK.test(tail)) {
    denials.push("the sandbox has no network but a proxy (HTTPS_PROXY) to the hosts that the command names");
  } else if (NO_LISTENER.test(tail) && !grants.hosts.some(({ host }) => isLoopback(host))) {
    denials.push(
      "the sandbox has a loopback of its own: it reaches a server outside only if the command names its port",
    );
  }
  if (NO_SOCKET.test(tail) && !grants.sockets)
    denials.push("the sandbox refuses Unix sockets to code that the kernel cannot read");
  return denials;
}
