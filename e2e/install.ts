// Runs once before the end-to-end tests. Their files run side by side, and two of them must not install at once.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { installClients } from "./hosts/clients.ts";

const prefix = join(homedir(), ".cache/vanta-tests/ntfy");
export const ntfyProgram = join(prefix, "bin/ntfy");

function installNtfy() {
  if (existsSync(ntfyProgram)) return;
  execFileSync("micromamba", ["create", "-q", "-y", "-p", prefix, "--override-channels", "-c", "conda-forge", "ntfy"], {
    stdio: ["ignore", 2, 2],
  });
}

export function setup() {
  installClients();
  installNtfy();
}
