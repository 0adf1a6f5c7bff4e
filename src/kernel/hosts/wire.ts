// What a host's hook and the kernel say to each other, once the kernel has given its proof. It is neither HTTP nor
// JSON, as bash must speak it without starting another program.
//
//     hook TOKEN HOST ORIGIN BYTES PAYLOAD
//     ...=CODE STDOUT\nSTDERR

export const OPENING = "hook ";
export const PAYLOAD_LIMIT: number = 32 * 2 ** 20;

/**
 * Answers each part of a long payload, as bash cannot switch Nagle's algorithm off and would wait 40 ms for an ack.
 * Until the answer comes it is also the kernel's heartbeat.
 */
export const PROD = ".";
export const HEARTBEAT_MS = 500;
export const ANSWER = "=";

/** Empty when the kernel hung up before it answered. */
export const answerIn = (sent: string): string => sent.replace(/^\.*=?/, "");

/** This kernel's code is no longer, or never was, the hook's own. The hook is to replace it. */
export const OUTDATED = "outdated";

export interface HookHead {
  token: string;
  host: string;
  /** As `parseOrigin` reads it. */
  event: string;
  bytes: number;
}

export const formatHead = ({ token, host, event, bytes }: HookHead): string =>
  `${OPENING}${token} ${host} ${event} ${bytes} `;

/** The head, and where the payload starts. A head is short, and is sent in one piece. */
export function parseHead(first: Buffer): [head: HookHead, length: number] | undefined {
  const [whole, token = "", host = "", event = "", bytes] =
    /^hook (\S+) (\S+) (\S+) (\d+) /.exec(first.toString("latin1", 0, 256)) ?? [];
  return whole === undefined ? undefined : [{ token, host, event, bytes: Number(bytes) }, whole.length];
}

/** What the hook's script says of a call, beside the host's payload. */
export interface HookOrigin {
  event: string;
  /** The hook's own process, which descends from the host's. */
  pid?: number;
  /** The shell that the host's environment names. */
  shell?: "bash" | "zsh";
  headless: boolean;
  /** Claude Code has a shell prefix that is not Vanta's wrapper. */
  hasOtherPrefix: boolean;
}

export function parseOrigin(text: string): HookOrigin {
  const [event = "", pid, shell, headless, otherPrefix] = text.split(",");
  return {
    event,
    pid: Number(pid) || undefined,
    shell: shell === "bash" || shell === "zsh" ? shell : undefined,
    headless: headless === "1",
    hasOtherPrefix: otherPrefix === "1",
  };
}

export interface HookReply {
  stdout?: object;
  /** Makes the hook exit with 2, which every host takes for a refusal. */
  refusal?: string;
}

export function formatReply({ stdout, refusal }: HookReply): string {
  const line = stdout ? JSON.stringify(stdout) : "";
  return refusal === undefined ? `0 ${line}` : `2 ${line}\n${refusal}`;
}
