// Audit entries as an OTLP logs request (opentelemetry-proto, logs/v1), and its delivery over HTTP.
import { once } from "node:events";
import type { IncomingMessage } from "node:http";
import { finished } from "node:stream/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import type { Link } from "../audit/chain.ts";
import type { AuditEntry } from "../audit/event.ts";
import type { Destination } from "./settings.ts";

export interface Batch {
  /** Says whose events these are: the machine, the project, the chain. */
  resource: Record<string, string>;
  entries: AuditEntry[];
  /** The end of the chain at this moment, which may be ahead of the entries. */
  head: Link;
}

type Message = { [field: string]: string | number | boolean | Message | Message[] };

function anyValue(value: unknown): Message {
  if (typeof value === "boolean") return { boolValue: value };
  if (Number.isSafeInteger(value)) return { intValue: String(value) };
  return { stringValue: typeof value === "string" ? value : JSON.stringify(value) };
}

const attributes = (values: object, prefix = ""): Message[] =>
  Object.entries(values).flatMap(([name, value]) =>
    value === undefined ? [] : { key: prefix + name, value: anyValue(value) },
  );

function recordOf({ ts, event, h, span, ...details }: AuditEntry, head?: Link): Message {
  const more = {
    hash: h,
    "span.start": span?.start,
    "span.end": span?.end,
    "head.seq": head?.seq,
    "head.hash": head?.h,
  };
  const refused = details.risk === "block" || details.decision === "deny";
  return {
    timeUnixNano: `${BigInt(ts) * 1_000_000_000n}`,
    observedTimeUnixNano: `${Date.now()}000000`,
    severityNumber: refused ? 13 : 9,
    severityText: refused ? "WARN" : "INFO",
    eventName: `vanta.${details.kind}`,
    body: anyValue(event),
    attributes: attributes({ ...details, ...more }, "vanta."),
  };
}

function requestOf({ resource, entries, head }: Batch): Message {
  const logRecords = entries.map((entry) => recordOf(entry, entry === entries.at(-1) ? head : undefined));
  const scopeLogs = [{ scope: { name: "vanta.audit" }, logRecords }];
  return { resourceLogs: [{ resource: { attributes: attributes(resource) }, scopeLogs }] };
}

/** Each field's number, and its wire type or the fields of its message. */
type Schema = { [field: string]: [number, "string" | "varint" | "fixed64" | Schema] };

const ANY_VALUE: Schema = { stringValue: [1, "string"], boolValue: [2, "varint"], intValue: [3, "varint"] };
const KEY_VALUE: Schema = { key: [1, "string"], value: [2, ANY_VALUE] };
const LOG_RECORD: Schema = {
  timeUnixNano: [1, "fixed64"],
  severityNumber: [2, "varint"],
  severityText: [3, "string"],
  body: [5, ANY_VALUE],
  attributes: [6, KEY_VALUE],
  observedTimeUnixNano: [11, "fixed64"],
  eventName: [12, "string"],
};
const SCOPE_LOGS: Schema = { scope: [1, { name: [1, "string"] }], logRecords: [2, LOG_RECORD] };
const REQUEST: Schema = {
  resourceLogs: [1, { resource: [1, { attributes: [1, KEY_VALUE] }], scopeLogs: [2, SCOPE_LOGS] }],
};

// Bytes are held in Latin-1 strings, which join far more cheaply than small buffers do.
const varint = (value: number): string =>
  value < 128 ? String.fromCharCode(value) : String.fromCharCode((value % 128) + 128) + varint(Math.floor(value / 128));

function protobuf(message: Message, schema: Schema): string {
  let bytes = "";
  for (const name in schema) {
    const [number, type] = schema[name] as Schema[string];
    const values = message[name];
    if (values === undefined) continue;
    for (const value of Array.isArray(values) ? values : [values]) {
      if (type === "varint") bytes += varint(number << 3) + varint(Math.max(0, Number(value)));
      else if (type === "fixed64") bytes += varint((number << 3) | 1) + fixed64(BigInt(value as string));
      else {
        const inner = type === "string" ? utf8(value as string) : protobuf(value as Message, type);
        bytes += varint((number << 3) | 2) + varint(inner.length) + inner;
      }
    }
  }
  return bytes;
}

const utf8 = (text: string): string => (/[^ -~]/.test(text) ? Buffer.from(text).toString("latin1") : text);

function fixed64(value: bigint): string {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(value);
  return bytes.toString("latin1");
}

function encode(batch: Batch, asJson: boolean): Buffer {
  const message = requestOf(batch);
  return asJson ? Buffer.from(JSON.stringify(message)) : Buffer.from(protobuf(message, REQUEST), "latin1");
}

/** An answer other than success. */
export class Refusal extends Error {
  readonly retryAfterMs: number;

  constructor({ statusCode, headers }: IncomingMessage) {
    super(`it answered with status ${statusCode}`);
    const after = headers["retry-after"] ?? "";
    this.retryAfterMs = (/^\d+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now()) || 0;
  }
}

/** Resolves once the backend has taken the batch. Redirects are not followed: the headers hold a credential. */
export async function deliver(to: Destination, batch: Batch): Promise<void> {
  const isJson = to.protocol === "http/json";
  const plain = encode(batch, isJson);
  const body = to.gzip ? await promisify(gzip)(plain) : plain;
  const headers = {
    ...to.headers,
    "content-type": isJson ? "application/json" : "application/x-protobuf",
    ...(to.gzip && { "content-encoding": "gzip" }),
  };
  // Loading TLS costs start-up time and memory, which a kernel that exports nothing should not pay.
  const { request } = to.url.protocol === "https:" ? await import("node:https") : await import("node:http");
  const sending = request(to.url, { ...to.tls, method: "POST", headers });
  const timer = setTimeout(() => sending.destroy(new Error(`no answer within ${to.timeoutMs} ms`)), to.timeoutMs);
  try {
    // An error after the answer has begun also ends the answer, which is where it is noticed.
    sending.on("error", () => {}).end(body);
    const [response] = (await once(sending, "response")) as [IncomingMessage];
    await finished(response.resume());
    if (Math.floor((response.statusCode ?? 0) / 100) !== 2) throw new Refusal(response);
  } finally {
    clearTimeout(timer);
  }
}
