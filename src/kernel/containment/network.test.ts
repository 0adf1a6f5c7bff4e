import { expect, test } from "vitest";
import { formatAnswer, parseQuery } from "./dns.ts";
import { Network } from "./network.ts";

const KERNEL = 7788;

test.each([
  ["127.0.0.1", 5432, undefined],
  ["0000:0000:0000:0000:0000:0000:0000:0001", 3000, undefined],
  ["0.0.0.0", KERNEL, "localhost:7788"],
  ["127.0.0.53", 53, "localhost:53"],
  ["127.0.0.1", 2375, "localhost:2375"],
  ["127.0.0.1", 3128, "localhost:3128"],
  ["192.0.2.1", 443, "192.0.2.1:443"],
])("with nothing granted but the kernel's port, %s %d is refused as %s", (address, port, refusal) => {
  const network = new Network([{ host: "localhost", port: KERNEL }], [KERNEL], {
    https_proxy: "http://localhost:3128",
  });
  expect(network.refusal(address, port, false)).toBe(refusal);
});

test("a registry in a variable opens only to a command that uses one", () => {
  const env = { npm_config_registry: "http://192.0.2.7:4873/" };
  const refusals = [[], [{ host: "registry.npmjs.org" }]].map((hosts) =>
    new Network(hosts, [], env).refusal("192.0.2.7", 4873, false),
  );
  expect(refusals).toEqual(["192.0.2.7:4873", undefined]);
});

test("an answer holds the addresses of the family that was asked for, and a cut query gets none", () => {
  const packet = Buffer.from("abcd01000001000000000000" + "0144" + "0162" + "00001c0001", "hex");
  const query = parseQuery(packet);
  expect(query).toMatchObject({ name: "d.b", family: 6 });
  expect(query && formatAnswer(query, ["192.0.2.1", "2001:db8::1"]).toString("hex")).toBe(
    "abcd818000010001000000000144016200001c0001c00c001c000100000000001020010db8000000000000000000000001",
  );
  for (let length = 0; length < packet.length; length++) expect(parseQuery(packet.subarray(0, length))).toBeUndefined();
});
