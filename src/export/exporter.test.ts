// Export to a backend of the test's own, which decodes with OpenTelemetry's generated protobuf code.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync, statSync } from "node:fs";
import { createServer, type IncomingHttpHeaders } from "node:http";
import { createServer as createSecureServer } from "node:https";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { gunzipSync } from "node:zlib";
import otlp from "@opentelemetry/otlp-transformer/build/src/generated/root.js";
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from "vitest";
import { serve } from "../../test/kernel.ts";
import { PROXY_SIGN_IN, startProxy } from "../../test/proxy.ts";
import { type Scratch, scratch } from "../../test/scratch.ts";
import { connect } from "../client/client.ts";
import { readAddress } from "../kernel/address.ts";
import { destinationOf } from "./settings.ts";

vi.setConfig({ testTimeout: 120_000 });
const { ExportLogsServiceRequest: Request, ExportLogsServiceResponse: Response } =
  otlp.opentelemetry.proto.collector.logs.v1;

let box: Scratch;
beforeEach(() => {
  box = scratch();
});
afterEach(() => box.remove());

const plain = (attributes) => Object.fromEntries(attributes.map(({ key, value }) => [key, Object.values(value)[0]]));

async function startBackend(tls?: object) {
  const backend = {
    answer: 200 as number | "never",
    /** What it answers in place of taking a request, if anything. */
    refuse: (_sent: Buffer): [status: number, type: string, body: string | Uint8Array] | undefined => undefined,
    requests: [] as { url?: string; headers: IncomingHttpHeaders }[],
    records: [] as Record<string, unknown>[],
    env: { OTEL_EXPORTER_OTLP_ENDPOINT: "" },
    bodies: () => backend.records.map(({ body }) => body),
    gets: (body: string) => vi.waitFor(() => expect(backend.bodies()).toContain(body), 60_000),
  };
  const server = (tls ? createSecureServer(tls) : createServer()).on("request", async (request, response) => {
    const { url, headers } = request;
    const sent = await buffer(request).catch(() => undefined);
    backend.requests.push({ url, headers });
    if (!sent || backend.answer === "never") return;
    if (backend.answer !== 200) return void response.writeHead(backend.answer).end();
    const [code, type, refusal] = backend.refuse(sent) ?? [];
    if (code) return void response.writeHead(code, { "content-type": type }).end(refusal);
    const bytes = headers["content-encoding"] === "gzip" ? gunzipSync(sent) : sent;
    const isJson = headers["content-type"] === "application/json";
    const message = isJson ? Request.fromObject(JSON.parse(bytes.toString())) : Request.decode(bytes);
    for (const { resource, scopeLogs } of Request.toObject(message, { longs: String }).resourceLogs) {
      for (const { attributes, body, ...record } of scopeLogs[0].logRecords) {
        backend.records.push({
          ...plain(resource.attributes),
          ...plain(attributes),
          ...record,
          body: body.stringValue,
        });
      }
    }
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  backend.env.OTEL_EXPORTER_OTLP_ENDPOINT = `${tls ? "https" : "http"}://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return backend;
}

const status = async () => JSON.parse((await box.vanta(["audit", "export"])).stdout);
const drained = () => vi.waitFor(async () => expect((await status()).waiting).toBe(0), 60_000);

test.each([
  ["http/json", "none"],
  ["http/protobuf", "gzip"],
])("%s carries each entry and the chain's head", async (protocol, compression) => {
  const backend = await startBackend();
  const text = `café 東京 🚀 ${"long ".repeat(100)}TOKEN=abc`;
  await box.vanta(["log", text]);
  const env = {
    ...backend.env,
    OTEL_EXPORTER_OTLP_PROTOCOL: protocol,
    OTEL_EXPORTER_OTLP_COMPRESSION: compression,
    OTEL_EXPORTER_OTLP_HEADERS: "Authorization=Basic%20c2VjcmV0==, x-team=red",
    OTEL_RESOURCE_ATTRIBUTES: "team=red",
  };
  await box.vanta(["audit", "export", "on"], { env });
  await drained();

  const log = box.read(".vanta/events.jsonl");
  const [note, policy] = log
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(backend.requests[0]).toMatchObject({
    url: "/v1/logs",
    headers: { authorization: "Basic c2VjcmV0==", "x-team": "red" },
  });
  expect(backend.records).toMatchObject([
    {
      body: text.replace("abc", "***"),
      timeUnixNano: `${note.ts}000000000`,
      severityNumber: 9,
      eventName: "vanta.note",
      "vanta.seq": "1",
      "vanta.hash": note.h,
      "vanta.project": box.root,
      "vanta.chain": box.read(".vanta/audit.id"),
      "service.name": "vanta",
      team: "red",
    },
    { body: expect.stringContaining("turned on"), "vanta.head.seq": "2", "vanta.head.hash": policy.h },
  ]);
  expect(log).not.toContain("c2VjcmV0");
  expect(statSync(join(box.vantaHome, "export.json")).mode & 0o777).toBe(0o600);
});

test("nothing is lost to an outage, a kill or a roll, and what was delivered is not sent again", async () => {
  const backend = await startBackend();
  await box.vanta(["audit", "export", "on"], { env: backend.env });
  await drained();

  backend.answer = 503;
  const client = await connect(box);
  for (let number = 0; number < 1200; number++) await client.log(`${number}`.padEnd(8000, " ."));
  client.close();
  await vi.waitFor(
    async () => expect(await status()).toMatchObject({ waiting: 1200, problem: expect.stringContaining("503") }),
    60_000,
  );
  expect((await box.vanta(["audit", "prune", "--before", "2100-01-01"])).stdout).toBe('{"pruned":0}\n');
  process.kill(readAddress(box.vantaHome)?.pid ?? Number.NaN, "SIGKILL");

  backend.answer = 200;
  await box.vanta(["log", "back"]);
  await backend.gets("back");
  expect(backend.records.map((record) => Number(record["vanta.seq"]))).toEqual(
    Array.from({ length: 1202 }, (_, index) => index + 1),
  );
});

const partialSuccess = { rejectedLogRecords: "1", errorMessage: "too old" };

test.each([
  [400, "application/json", '{"code":3,"message":"too old"}'],
  [400, "application/x-protobuf", Buffer.from("\x08\x03\x12\x07too old")],
  [200, "application/json", JSON.stringify({ partialSuccess })],
  [200, "application/x-protobuf", Response.encode(Response.fromObject({ partialSuccess })).finish()],
])("what a %d in %s rejects is reported, and sent again only by the operator", async (code, type, body) => {
  const backend = await startBackend();
  backend.refuse = () => [code, type, body];
  await box.vanta(["log", "refused"]);
  await box.vanta(["audit", "export", "on"], { env: backend.env });
  await drained();
  // The two events may have gone in one batch or in two.
  const rejected = code === 200 ? backend.requests.length : 2;
  backend.refuse = () => undefined;
  await box.vanta(["log", "later"]);
  await backend.gets("later");
  expect(backend.bodies()).toEqual(["later"]);
  expect(await status()).toMatchObject({ rejected, problem: expect.stringContaining(": too old;") });

  await box.vanta(["audit", "export", "on"], { env: backend.env });
  await backend.gets("refused");
  expect(await status()).not.toHaveProperty("rejected");
});

test("a batch that is too large is halved, until only the event that is too large is left out", async () => {
  const backend = await startBackend();
  backend.refuse = (sent) => (sent.length > 5000 ? [413, "text/plain", "over 5000 bytes"] : undefined);
  const client = await connect(box);
  for (const text of ["a", "b", "c ".repeat(3000), "d"]) await client.log(text);
  client.close();
  await box.vanta(["audit", "export", "on"], { env: backend.env });
  await drained();
  expect(backend.bodies()).toEqual(["a", "b", "d", expect.stringContaining("turned on")]);
  expect(await status()).toMatchObject({ rejected: 1, problem: expect.stringContaining("413: over 5000 bytes") });
});

test("the export goes through HTTPS_PROXY, and checks the backend's certificate at the other end", async () => {
  const pem = join(box.base, "backend.pem");
  const selfSigned = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=localhost";
  execFileSync("openssl", [...selfSigned.split(" "), "-keyout", `${pem}.key`, "-out", pem], { stdio: "ignore" });
  const backend = await startBackend({ key: readFileSync(`${pem}.key`), cert: readFileSync(pem) });
  const { port } = new URL(backend.env.OTEL_EXPORTER_OTLP_ENDPOINT);
  const proxy = await startProxy(Number(port));
  const env = { OTEL_EXPORTER_OTLP_ENDPOINT: `https://us:er@localhost:${port}`, HTTPS_PROXY: proxy.url };
  await box.vanta(["audit", "export", "on"], { env });
  await vi.waitFor(async () => expect((await status()).problem).toMatch(/self.signed/), 60_000);
  await box.vanta(["audit", "export", "on"], { env: { ...env, OTEL_EXPORTER_OTLP_CERTIFICATE: pem } });
  await drained();
  expect(proxy.seen.at(-1)).toEqual({ method: "CONNECT", url: `localhost:${port}`, signIn: PROXY_SIGN_IN });
  expect(backend.requests[0].headers.authorization).toBe(`Basic ${btoa("us:er")}`);
});

test("a backend that never answers holds up no gate, and is tried again", async () => {
  const backend = await startBackend();
  backend.answer = "never";
  await box.vanta(["audit", "export", "on"], { env: { ...backend.env, OTEL_EXPORTER_OTLP_TIMEOUT: "300" } });
  await vi.waitFor(() => expect(backend.requests).not.toEqual([]), 60_000);
  const client = await connect(box);
  expect((await client.gate({ tool: "read", path: "README.md" })).decision).toBe("allow");
  client.close();
  backend.answer = 200;
  await backend.gets("read file README.md");
});

test("the environment counts for vanta serve, and not for a kernel started on demand", async () => {
  const backend = await startBackend();
  await box.vanta(["log", "first"], { env: backend.env });
  expect((await status()).to).toBeNull();
  await box.vanta(["stop"]);

  await serve(box, backend.env);
  await backend.gets("first");
  await box.vanta(["audit", "export", "off"]);
  expect(await status()).toEqual({ to: null, saved: false, waiting: 0 });
  expect(readFileSync(join(box.root, ".vanta/events.jsonl"), "utf8")).toContain("turned off");
});

test.each([
  [{}, undefined],
  [{ ENDPOINT: "https://example.com/otlp/" }, "https://example.com/otlp/v1/logs"],
  [{ ENDPOINT: "https://example.com", LOGS_ENDPOINT: "https://example.org/in" }, "https://example.org/in"],
  [{ ENDPOINT: "https://example.com", LOGS_ENDPOINT: "" }, "https://example.com/v1/logs"],
  [{ ENDPOINT: "example.com:4318" }, /OTEL_EXPORTER_OTLP_ENDPOINT: must be an http/],
  [{ ENDPOINT: "https://example.com", PROTOCOL: "grpc" }, /PROTOCOL: must be http\/json or http\/protobuf/],
  [{ ENDPOINT: "https://example.com", LOGS_HEADERS: "a-secret" }, /LOGS_HEADERS: must be a list of HTTP headers/],
  [{ ENDPOINT: "https://example.com", TIMEOUT: "10s" }, /TIMEOUT: must be a number/],
])("settings %j give %s", (settings, expected) => {
  const env = Object.fromEntries(
    Object.entries(settings).map(([name, value]) => [`OTEL_EXPORTER_OTLP_${name}`, value]),
  );
  if (expected instanceof RegExp) expect(() => destinationOf(env)).toThrow(expected);
  else expect(destinationOf(env)?.url.href).toBe(expected);
});
