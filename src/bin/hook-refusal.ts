// A refusal in a host's own words, for a hook that has no kernel. It is built apart, as the adapters take time to load.
import { hostNamed } from "../hosts/index.ts";

/** Nothing but for a tool call: a refusal's JSON would also stop a prompt, or keep a turn from ending. */
export function refusalFor(host: string, event: string, reason: string): object | undefined {
  const { events, answers } = hostNamed(host) ?? {};
  return events?.[event] === "tool" ? answers?.deny(reason) : undefined;
}
