// Which of the machine's shells runs the hook's script, and with what options it heeds no start-up file.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

/** A program and its options. */
export type HookShell = readonly [string, ...string[]];

const BASHES = ["/bin/bash", "/usr/bin/bash", "/opt/homebrew/bin/bash", "/usr/local/bin/bash"];

/** As `sh`, zsh reads no `zshenv`, neither the system's nor that of a `ZDOTDIR`. It never imports `MODULE_PATH`. */
export const ZSH: HookShell = ["/bin/zsh", "--emulate", "sh", "--no-rcs"];
export const PLAIN_SH: HookShell = ["/bin/sh"];

/** With -p, bash takes no functions, options or BASH_ENV from the environment. */
const privileged = (bash: string): HookShell => [bash, "-p"];

const succeeds = ([program, ...options]: HookShell, script: string): boolean =>
  spawnSync(program, [...options, "-c", script], { env: {}, stdio: "ignore" }).status === 0;

export interface HookShells {
  /** It talks to the kernel by itself if any shell here can. Under any other the script hands over to Node. */
  best: HookShell;
  /** The choice without zsh, which stands in the entries of release 0.1.0. */
  withoutZsh: HookShell;
}

export function findShells(bashes: string[] = BASHES, zsh: HookShell = ZSH): HookShells {
  const present = bashes.filter((bash) => existsSync(bash)).map(privileged);
  const recent = present.find((bash) => succeeds(bash, "((BASH_VERSINFO >= 4))"));
  const withoutZsh = recent ?? present[0] ?? PLAIN_SH;
  // The hook's command also counts on a trap that can change the exit code.
  const zshServes = !recent && succeeds(zsh, "zmodload zsh/net/tcp zsh/system && trap 'exit 0' EXIT; exit 1");
  return { best: zshServes ? zsh : withoutZsh, withoutZsh };
}

let found: HookShells | undefined;

export function hookShells(): HookShells {
  found ??= findShells();
  return found;
}
