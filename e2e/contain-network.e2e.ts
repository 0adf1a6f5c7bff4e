// Other hosts, under `vanta exec`. The only one that exists is a server of the test's own, on an island.
import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { cli } from "../test/scratch.ts";
import { compileProbe, compileProgram } from "./contain/probe.ts";
import { addOtherHost, OTHER_ADDRESS } from "./contain/world.ts";
import { island } from "./hosts/island.ts";

async function connected() {
  const box = await island();
  onTestFinished(() => box.remove());
  return { ...box, seen: await addOtherHost(box), contained: (script: string) => box.vanta(["exec", "-c", script]) };
}

test("a host is neither reached nor looked up until the person says yes, and then only on that port", async () => {
  const box = await connected();
  compileProgram(
    join(box.root, "probe"),
    'int db = tcp("db.prod.example.com", "5432"); say("db", db); if (db) say("cache", tcp("db.prod.example.com", "6379"))',
  );
  expect(await box.contained("./probe")).toMatchObject({
    stdout: "db refused\n",
    stderr: expect.stringContaining("the sandbox refused a connection to db.prod.example.com:5432."),
  });
  expect(box.seen()).toEqual([]);
  expect((await box.contained("./probe")).stderr).toContain("`./probe` wants db.prod.example.com:5432");
  await box.vanta(["approvals", "approve", "1"]);
  expect((await box.contained("./probe")).stdout).toBe("db reached\ncache refused\n");
  await expect.poll(box.seen).toEqual(["lookup db.prod.example.com", "connection 5432"]);
});

test("nor by its address, a datagram or a tunnel, which all work without the sandbox", async () => {
  const box = await connected();
  const tunnel = join(box.base, "ssh");
  copyFileSync(process.execPath, tunnel);
  box.write({ "tunnel.js": 'require("net").createServer().listen(6543, () => require("fs").writeFileSync("up", ""))' });
  // Each command on the island has a user namespace of its own, and the kernel must see into the tunnel's.
  await box.exec([
    "sh",
    "-c",
    `${tunnel} tunnel.js >/dev/null 2>&1 & until [ -e up ]; do sleep 0.05; done; node ${cli} log up`,
  ]);
  const datagram = `struct sockaddr_in to = { AF_INET, htons(9), { inet_addr("${OTHER_ADDRESS}") } };
    say("datagram", sendto(socket(AF_INET, SOCK_DGRAM, 0), "x", 1, 0, (void *)&to, sizeof to) == 1)`;
  compileProgram(
    join(box.root, "probe"),
    `say("address", tcp("${OTHER_ADDRESS}", "5432")); say("tunnel", tcp("localhost", "6543")); ${datagram}`,
  );
  expect((await box.contained("./probe")).stdout).toBe("address refused\ntunnel refused\ndatagram refused\n");
  expect(box.seen()).toEqual([]);
  expect((await box.exec(["./probe"])).stdout).toBe("address reached\ntunnel reached\ndatagram reached\n");
});

test("a server on every address is reached on loopback alone", async () => {
  const box = await connected();
  box.write({ "serve.js": 'require("net").createServer().listen(8000, () => require("fs").writeFileSync("up", ""))' });
  await box.contained("node serve.js >/dev/null 2>&1 & until [ -e up ]; do sleep 0.05; done");
  compileProbe(join(box.root, "probe"), `tcp("127.0.0.1", "8000") && !tcp("${OTHER_ADDRESS}", "8000")`);
  expect((await box.exec(["./probe"])).stdout).toBe("reached\n");
});
