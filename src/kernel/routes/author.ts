import type { ApiRequest } from "../route.ts";

/** Who the log names for a note or a goal. Agents may run `vanta log` and `vanta goals` too, so there the token does not tell. */
export const authorOf = ({ query, by }: ApiRequest): string => (query.get("via") === "cli" ? "command line" : by);
