// The ways to a person: ntfy, a webhook and a command. No error of theirs holds an address's path, which may be a secret.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { fieldsOf } from "../core/phrase.ts";
import { codeOf } from "../platform/errors.ts";
import type { Notice } from "./notice.ts";
import type { NtfySettings } from "./settings.ts";

const TIMEOUT_MS = 15_000;
/** The server sends a sign of life every 45 s. */
const SILENCE_MS = 100_000;

/** Trying again would not help. */
export class Rejected extends Error {}

async function request(url: string, init: RequestInit): Promise<Response> {
  const { host } = new URL(url);
  const response = await fetch(url, { redirect: "error", ...init }).catch((error: Error) => {
    throw new Error(
      `${host} cannot be reached: ${codeOf(error.cause) ?? (error.name === "TimeoutError" ? "it did not answer" : "the connection failed")}`,
    );
  });
  if (response.ok) return response;
  await response.body?.cancel();
  const isPassing = response.status >= 500 || response.status === 429 || response.status === 408;
  throw new (isPassing ? Error : Rejected)(`${host} answered ${response.status} ${response.statusText}`);
}

async function post(url: string, body: object, headers: Record<string, string> = {}): Promise<void> {
  const init = {
    method: "POST",
    headers: { "content-type": "application/json", ...headers },
    body: JSON.stringify(body),
  };
  await (await request(url, { ...init, signal: AbortSignal.timeout(TIMEOUT_MS) })).body?.cancel();
}

const signIn = ({ token }: NtfySettings): Record<string, string> => (token ? { authorization: `Bearer ${token}` } : {});

/** `buttons` gives each label with the text that it sends back. */
export function sendNtfy(
  ntfy: NtfySettings,
  { type, title, text }: Notice,
  buttons: [label: string, answer: string][],
): Promise<void> {
  const url = `${ntfy.server}/${ntfy.answerTopic}`;
  const actions = buttons.map(([label, body]) => ({
    action: "http",
    label,
    url,
    method: "POST",
    headers: signIn(ntfy),
    body,
    clear: true,
  }));
  const priority = type === "request" || type === "escalation" ? 4 : type === "answer" ? 2 : 3;
  return post(`${ntfy.server}/`, { topic: ntfy.topic, title, message: text, priority, actions }, signIn(ntfy));
}

/** The answers since a time, and then each as it comes. It ends when the server hangs up or falls silent. */
export async function* answersFrom(ntfy: NtfySettings, since: number, stop: AbortSignal): AsyncIterable<string> {
  const silence = new AbortController();
  const timer = setTimeout(() => silence.abort(), SILENCE_MS).unref();
  try {
    const url = `${ntfy.server}/${ntfy.answerTopic}/json?since=${Math.floor(since / 1000)}`;
    const { body } = await request(url, { headers: signIn(ntfy), signal: AbortSignal.any([stop, silence.signal]) });
    for await (const line of createInterface({ input: Readable.from(body ?? []) })) {
      timer.refresh();
      const { event, message } = fieldsOf(JSON.parse(line));
      if (event === "message" && typeof message === "string") yield message;
    }
  } finally {
    clearTimeout(timer);
    silence.abort();
  }
}

export const sendWebhook = (url: string, notice: Notice): Promise<void> => post(url, notice);

/** The notice is its input, as JSON, so that no text of an agent's is ever part of a command line. */
export async function runCommand(command: string, notice: Notice, home: string): Promise<void> {
  const env = {
    HOME: home,
    PATH: `${home}/.local/bin:/opt/homebrew/bin:/usr/local/bin:/usr/bin:/bin`,
    LANG: "C.UTF-8",
  };
  const child = spawn("/bin/sh", ["-c", command], {
    cwd: home,
    env,
    stdio: ["pipe", "ignore", "ignore"],
    timeout: TIMEOUT_MS,
  });
  // A command that does not read its input has not failed.
  child.stdin.on("error", () => {}).end(`${JSON.stringify(notice)}\n`);
  const [code, signal] = await once(child, "exit");
  if (code !== 0) throw new Rejected(`the command ended with ${code ?? signal}`);
}
