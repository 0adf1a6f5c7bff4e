// Whether a host was started with nobody to answer its prompts.
import type { HostName } from "../../hosts/status.ts";
import { argumentsFrom, starterOf } from "../../platform/ancestors.ts";
import type { HookCall } from "../hosts/call.ts";
import type { Session } from "../session.ts";

const HEADLESS: Partial<Record<HostName, RegExp>> = {
  claude: /^(?:-p|--print)$/,
  codex: /^exec$/,
  gemini: /^(?:-p|--prompt(?:=.*)?)$/s,
  copilot: /^(?:-p|--prompt(?:=.*)?)$/s,
  opencode: /^run$/,
};

export function isHeadless(host: HostName, argv: string[]): boolean {
  const isHost = argv.slice(0, 3).some((word) => word.includes(host));
  // An application that drives Claude Code this way shows the prompts itself.
  const hasPrompter = argv.some((word) => word.startsWith("--permission-prompt-tool"));
  return isHost && !hasPrompter && argv.some((word) => HEADLESS[host]?.test(word));
}

const bySession = new WeakMap<Session, boolean>();

/** A session that is resumed has another command line. */
export const forgetAttendance = (session: Session): boolean => bySession.delete(session);

export function isUnattended({ host, origin, session }: HookCall): boolean {
  let known = bySession.get(session);
  if (known === undefined) {
    const starter = origin.pid === undefined ? undefined : starterOf(origin.pid);
    known = isHeadless(host.name, (starter && argumentsFrom(starter.pid)?.[0]) ?? []);
    bySession.set(session, known);
  }
  return known;
}
