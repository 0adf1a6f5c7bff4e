// `~/.vanta/notify.json`. Whoever can read it can answer requests, so it is guarded like Vanta's keys.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import * as v from "valibot";
import { ConfigFile, parseJsonc } from "../platform/config.ts";

const address = v.pipe(
  v.string(),
  v.check(
    (text) => /^https?:\/\/[^/@]+(?:\/|$)/.test(text) && URL.canParse(text),
    "expected an address that starts with https:// or http://, with no password in it",
  ),
);
const secret = v.pipe(v.string(), v.regex(/^[\w-]{24,64}$/, "expected 24 to 64 letters and digits"));
const token = v.pipe(v.string(), v.regex(/^[\x21-\x7e]+$/, "a token has no spaces"));

const choices = {
  webhook: v.optional(address),
  command: v.optional(v.pipe(v.string(), v.regex(/\S/, "it is blank"))),
  /** `cause` leaves out the action and every name in it. */
  text: v.optional(v.picklist(["full", "cause"])),
  longTurnMinutes: v.optional(v.pipe(v.number(), v.minValue(0))),
};

const settingsSchema = v.strictObject({
  ntfy: v.optional(
    v.strictObject({ server: address, topic: secret, answerTopic: secret, key: secret, token: v.optional(token) }),
  ),
  ...choices,
});

/** What `POST /api/notify` takes. A new server gets new topics, so that giving it again shuts out whoever knew the old. */
export const changeSchema = v.strictObject({
  ntfy: v.optional(v.strictObject({ server: address, token: v.optional(token) })),
  ...choices,
  off: v.optional(v.boolean()),
});

export type NotifySettings = v.InferOutput<typeof settingsSchema>;
export type NtfySettings = NonNullable<NotifySettings["ntfy"]>;

export interface NotifyView extends Omit<NotifySettings, "ntfy"> {
  ntfy?: Pick<NtfySettings, "server" | "topic">;
  /** What is wrong with the file, and each channel's latest failure. */
  problems: string[];
}

export const settingsFile = (vantaHome: string): ConfigFile<NotifySettings> =>
  new ConfigFile(join(vantaHome, "notify.json"), (text, path) => parseJsonc(settingsSchema, text, path), "operator");

const random = (): string => randomBytes(16).toString("hex");

export function changed(
  before: NotifySettings,
  { ntfy, off, ...rest }: v.InferOutput<typeof changeSchema>,
): NotifySettings {
  if (off) return {};
  const fresh = ntfy && {
    ...ntfy,
    server: ntfy.server.replace(/\/+$/, ""),
    topic: `vanta-${random()}`,
    answerTopic: `vanta-${random()}`,
    key: random(),
  };
  return { ...before, ...rest, ntfy: fresh ?? before.ntfy };
}
