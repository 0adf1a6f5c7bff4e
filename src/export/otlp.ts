// Audit entries as an OTLP logs request (opentelemetry-proto, logs/v1), and what a backend answers to one.
import type { Link } from "../audit/chain.ts";
import type { AuditEntry } from "../audit/event.ts";
import { fieldsOf } from "../core/phrase.ts";
import { unquoted } from "../hosts/tools.ts";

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

export function encode(batch: Batch, asJson: boolean): Buffer {
  const message = requestOf(batch);
  return asJson ? Buffer.from(JSON.stringify(message)) : Buffer.from(protobuf(message, REQUEST), "latin1");
}

/** A message's numbers and byte strings, by field number. The answers have no other kinds, so it ends at any other. */
function protobufFields(bytes: Buffer): Map<number, number | Buffer> {
  const fields = new Map<number, number | Buffer>();
  let at = 0;
  const readVarint = (): number => {
    let value = 0;
    for (let scale = 1; at < bytes.length; scale *= 128) {
      const byte = bytes[at++] ?? 0;
      value += (byte & 127) * scale;
      if (byte < 128) break;
    }
    return value;
  };
  while (at < bytes.length) {
    const tag = readVarint();
    const value = readVarint();
    const isBytes = (tag & 7) === 2;
    if (!isBytes && (tag & 7) !== 0) break;
    fields.set(tag >> 3, isBytes ? bytes.subarray(at, at + value) : value);
    if (isBytes) at += value;
  }
  return fields;
}

/** A success may hold a `partial_success`, and a failure holds a `Status`, or the text of a server in between. */
export function readAnswer(body: Buffer, type: string, isSuccess: boolean): { rejected: number; message: string } {
  if (type.includes("protobuf")) {
    const outer = protobufFields(body);
    const partial = outer.get(1);
    const fields = isSuccess && partial instanceof Buffer ? protobufFields(partial) : outer;
    return { rejected: isSuccess ? Number(fields.get(1)) || 0 : 0, message: String(fields.get(2) ?? "") };
  }
  const json = fieldsOf(unquoted(body.toString()));
  if (!isSuccess) return { rejected: 0, message: typeof json.message === "string" ? json.message : body.toString() };
  const { rejectedLogRecords, errorMessage } = fieldsOf(json.partialSuccess);
  return { rejected: Number(rejectedLogRecords) || 0, message: String(errorMessage ?? "") };
}
