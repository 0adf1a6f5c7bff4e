// Sends a batch over OTLP/HTTP, and reads the backend's answer.
import { unescape as decode } from "node:querystring";
import { promisify } from "node:util";
import { gzip } from "node:zlib";
import { type Dispatcher, request } from "undici";
import { dispatcherVia } from "../client/dispatcher.ts";
import { type Batch, encode, readAnswer } from "./otlp.ts";
import type { Destination } from "./settings.ts";

const MAX_ANSWER_BYTES = 65_536;
const MAX_MESSAGE = 500;
const TOO_LARGE = 413;
/** The fault is in the data, so the same request must not be sent again. */
const BAD_DATA = [400, TOO_LARGE, 422];

/** The backend took nothing, for a reason that is not in the batch. It is sent again. */
export class DeliveryFailure extends Error {
  readonly retryAfterMs: number;

  constructor(message: string, retryAfter: string) {
    super(message);
    this.retryAfterMs =
      (/^\d+$/.test(retryAfter) ? Number(retryAfter) * 1000 : Date.parse(retryAfter) - Date.now()) || 0;
  }
}

/** Records that the backend will not have. It does not say which of a batch they are. */
export interface Rejection {
  count: number;
  message: string;
  /** A smaller batch may pass. */
  isTooLarge?: boolean;
}

const dispatchers = new WeakMap<Destination, Dispatcher>();

/** Redirects are not followed: the headers hold a credential. */
async function post(to: Destination, plain: Buffer): Promise<Dispatcher.ResponseData> {
  const dispatcher = dispatchers.get(to) ?? dispatcherVia(to.proxy, to.tls);
  dispatchers.set(to, dispatcher);
  const { username, password } = to.url;
  const user = Buffer.from(`${decode(username)}:${decode(password)}`).toString("base64");
  const headers = {
    ...((username || password) && { authorization: `Basic ${user}` }),
    ...Object.fromEntries(Object.entries(to.headers).map(([name, value]) => [name.toLowerCase(), value])),
    "content-type": to.protocol === "http/json" ? "application/json" : "application/x-protobuf",
    ...(to.gzip && { "content-encoding": "gzip" }),
  };
  const body = to.gzip ? await promisify(gzip)(plain) : plain;
  const signal = AbortSignal.timeout(to.timeoutMs);
  return request(to.url, { dispatcher, method: "POST", headers, body, signal }).catch((error: unknown) => {
    throw signal.aborted ? new Error(`no answer within ${to.timeoutMs} ms`) : error;
  });
}

async function startOf(body: AsyncIterable<Buffer>): Promise<Buffer> {
  let bytes = Buffer.alloc(0);
  for await (const chunk of body) {
    bytes = Buffer.concat([bytes, chunk]);
    if (bytes.length > MAX_ANSWER_BYTES) break;
  }
  return bytes;
}

/** Some backends quote the credential that they refuse. */
function shown(message: string, { headers }: Destination): string {
  const secrets = Object.values(headers).flatMap((value) => value.match(/\S{8,}/g) ?? []);
  const masked = secrets.reduce((text, secret) => text.replaceAll(secret, "***"), message);
  return masked.replace(/\s+/g, " ").trim().slice(0, MAX_MESSAGE);
}

/** Resolves once the backend has given its last word on the batch. Undefined means that it took all of it. */
export async function deliver(to: Destination, batch: Batch): Promise<Rejection | undefined> {
  const { statusCode, headers, body } = await post(to, encode(batch, to.protocol === "http/json"));
  const isSuccess = Math.floor(statusCode / 100) === 2;
  const answer = readAnswer(await startOf(body), String(headers["content-type"]), isSuccess);
  const lead = isSuccess ? "it took only a part of a batch" : `it answered with status ${statusCode}`;
  const message = [lead, shown(answer.message, to)].filter(Boolean).join(": ");
  const size = batch.entries.length;
  if (isSuccess) return answer.rejected > 0 ? { count: Math.min(answer.rejected, size), message } : undefined;
  if (BAD_DATA.includes(statusCode)) return { count: size, message, isTooLarge: statusCode === TOO_LARGE };
  throw new DeliveryFailure(message, String(headers["retry-after"] ?? ""));
}
