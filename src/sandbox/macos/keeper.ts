// The process that holds sandbox-runtime on macOS. The library keeps one policy for its whole process, and takes over
// SIGINT; here neither reaches the caller.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { setImmediate } from "node:timers/promises";
import type { SandboxRuntimeConfig } from "@anthropic-ai/sandbox-runtime";
import { parseAddress } from "../../core/scope/address.ts";
import { type HostGrant, isGranted } from "../../kernel/containment/host-grants.ts";
import { accessOf, type Layout } from "../../kernel/containment/layout.ts";
import { messageOf } from "../../platform/errors.ts";
import { fileRulesOf } from "./profile.ts";

export interface Profile {
  command: string;
  layout: Layout;
  hosts: HostGrant[];
  closedPorts: number[];
  sockets: "all" | string[];
}

/** What a command tried and was refused. */
export interface Attempts {
  writes: string[];
  hosts: string[];
}

export type Order = { confine: Profile } | { release: true };
export type Reply = { result: string | Attempts } | { error: string };

const MAX_ATTEMPTS = 1000;
const TURNS_TO_HEAR = 4;

function configOf(layout: Layout, sockets: Profile["sockets"]): SandboxRuntimeConfig {
  const { CLAUDE_CODE_TMPDIR: scratch = "" } = process.env;
  return {
    filesystem: fileRulesOf(layout),
    network: {
      allowedDomains: [],
      deniedDomains: [],
      allowLocalBinding: true,
      allowAllUnixSockets: sockets === "all",
      allowUnixSockets: [scratch, ...(sockets === "all" ? [] : sockets)],
    },
    // The library searches the working folder, which is empty.
    ripgrep: { command: "true" },
    // Opens com.apple.trustd.agent, without which Go programs such as gh cannot check a certificate.
    enableWeakerNetworkIsolation: true,
    allowPty: true,
  };
}

/** `folder` is this process's own, and goes with it. */
export function keep(folder: string): void {
  let current: Profile | undefined;
  const writes = new Set<string>();
  const hosts = new Set<string>();

  async function mayConnect({ host, port = 0 }: { host: string; port?: number }): Promise<boolean> {
    const asked = { host: parseAddress(host).host ?? host, port };
    if (current && !current.closedPorts.includes(port) && isGranted(current.hosts, asked)) return true;
    if (hosts.size < MAX_ATTEMPTS) hosts.add(`${host}:${port}`);
    return false;
  }

  const loaded = import("@anthropic-ai/sandbox-runtime");
  let started: Promise<void> | undefined;
  async function obey(order: Order): Promise<string | Attempts> {
    const { SandboxManager } = await loaded;
    if ("release" in order) {
      // The command's reports may be waiting still: one turn of the loop accepts their connection, and the next reads it.
      for (let turn = 0; turn < TURNS_TO_HEAR; turn++) await setImmediate();
      current = undefined;
      SandboxManager.cleanupAfterCommand();
      return { writes: [...writes], hosts: [...hosts] };
    }
    current = order.confine;
    const config = configOf(current.layout, current.sockets);
    // The library's monitor reports the writes outside its first policy, so that one opens only what all do.
    const always = { ...current.layout, writable: current.layout.writable.slice(0, 1) };
    started ??= SandboxManager.initialize(configOf(always, []), mayConnect, true).then(() => {
      SandboxManager.getSandboxViolationStore().subscribe((events) => {
        const path = /(?:^deny \w+|file-write\S*) (\/.*)/.exec(events.at(-1)?.line ?? "")?.[1];
        if (path && current && accessOf(current.layout, path) !== "write" && writes.size < MAX_ATTEMPTS)
          writes.add(path);
      });
    });
    await started;
    writes.clear();
    hosts.clear();
    SandboxManager.updateConfig(config);
    return SandboxManager.wrapWithSandbox(current.command);
  }

  process.chdir(join(folder, "empty"));
  process.on("message", (order: Order) => {
    const reply = (answer: Reply): unknown => process.connected && process.send?.(answer);
    obey(order).then(
      (result) => reply({ result }),
      (error) => reply({ error: messageOf(error) }),
    );
  });
  process.on("disconnect", async () => {
    await started?.catch(() => {});
    await (await loaded).SandboxManager.reset();
    rmSync(folder, { recursive: true, force: true });
    process.exit();
  });
}
