// The kernel over HTTP, with the log on, beside an empty node:http server. The load comes from wrk.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { assess } from "../src/index.ts";
import { serve } from "../test/kernel.ts";
import { run, scratch } from "../test/scratch.ts";
import { deniedApprovals } from "./history.ts";
import { interleave, median, report, sortByGit, time, traffic } from "./measure.ts";

const EMPTY_SERVER = `require("node:http")
  .createServer((request, response) => request.resume().on("end", () => response.end("{}")))
  .listen(0, "127.0.0.1", function () { console.log(this.address().port) })`;

const wrkScript = (bodies: string, token: string) => `
  local requests, sent = {}, 0
  function init()
    for line in io.lines("${bodies}") do
      requests[#requests + 1] = wrk.format("POST", nil, { ["X-Vanta-Token"] = "${token}" }, line)
    end
  end
  function request() sent = sent + 1; return requests[sent % #requests + 1] end`;

async function throughput() {
  const box = scratch();
  const kernel = await serve(box);
  const empty = spawn(process.execPath, ["-e", EMPTY_SERVER], { env: box.env });
  const emptyUrl = `http://127.0.0.1:${String((await once(empty.stdout, "data"))[0]).trim()}`;
  const [bodies, script] = [join(box.base, "bodies"), join(box.base, "load.lua")];
  Object.assign(process.env, box.env);
  const commands = traffic(box);
  const [withoutGit] = sortByGit(commands, (command) => assess({ command }, { root: box.root }));
  writeFileSync(script, wrkScript(bodies, kernel.tokens.project));
  const perSecond = async (url: string, sent: string[]) => {
    writeFileSync(bodies, sent.map((command) => `${JSON.stringify({ command })}\n`).join(""));
    const { stdout } = await run("wrk", ["-t1", "-c16", "-d3s", "-s", script, url], {});
    if (stdout.includes("Non-2xx")) throw new Error(stdout);
    return Number(/Requests\/sec:\s*([\d.]+)/.exec(stdout)?.[1]);
  };
  try {
    const [ours, mixed, floor]: [number[], number[], number[]] = [[], [], []];
    for (let round = 0; round < 5; round++) {
      ours.push(await perSecond(`${kernel.url}/api/assess`, withoutGit));
      mixed.push(await perSecond(`${kernel.url}/api/assess`, commands));
      floor.push(await perSecond(emptyUrl, commands));
    }
    report("POST /api/assess, real traffic, 16 connections", median(mixed), "a second");
    report("  only the commands that start no git", median(ours), "a second");
    report("an empty node:http server", median(floor), "a second");
    report("  share of the empty server, without git", median(ours) / median(floor), "", { atLeast: 0.2 });
    const resident = Number(execFileSync("ps", ["-o", "rss=", "-p", String(kernel.address.pid)])) / 1024;
    report("resident memory after that load", resident, "MB", { atMost: 100 });
    const { gate } = await interleave(2000, {
      gate: (round) => kernel.agent.gate({ command: commands[round] ?? "" }, { queue: false }),
    });
    report("client.gate, real traffic, round trip", gate, "ms");
  } finally {
    empty.kill();
    await box.remove();
  }
}

async function withHistory(rows: number) {
  const box = scratch();
  box.write({ ".vanta/approvals.tsv": deniedApprovals(rows) });
  try {
    const { operator } = await serve(box);
    const { answered } = await interleave(200, {
      answered: async (round) => operator.answer((await operator.propose(`git push origin n${round}`)).id, "deny"),
    });
    report(`propose and answer, after ${rows.toLocaleString("en")} approvals`, answered, "ms");
    const starts: number[] = [];
    for (let round = 0; round < 7; round++) {
      await box.vanta(["stop"]);
      starts.push(await time(() => box.vanta(["status"])));
    }
    report("  vanta status, starting the kernel", median(starts), "ms");
    report("  vanta status, warm kernel", (await interleave(15, { warm: () => box.vanta(["status"]) })).warm, "ms");
  } finally {
    await box.remove();
  }
}

await throughput();
for (const rows of [1000, 100_000]) await withHistory(rows);
