// Whether this machine has what the sandbox needs, and what to tell a person when it has not.
import { existsSync, readFileSync } from "node:fs";
import { findProgram, trustedPath } from "../kernel/containment/programs.ts";
import { ARCHITECTURES } from "../kernel/containment/seccomp.ts";

export interface NoSandbox {
  available: false;
  why: string;
  install: string;
}
export type SandboxStatus = { available: true } | NoSandbox;

const INSTALLERS = {
  "apt-get": "sudo apt-get install",
  dnf: "sudo dnf install",
  pacman: "sudo pacman -S",
  zypper: "sudo zypper install",
  apk: "sudo apk add",
};
const PACKAGES = { bwrap: "bubblewrap", perl: "perl" };

/** What shows without starting anything. */
export function missingPart(): NoSandbox | undefined {
  if (process.platform === "darwin") return undefined;
  if (process.platform !== "linux" || !ARCHITECTURES.includes(process.arch)) {
    const why = `there is none for ${process.platform} on ${process.arch}`;
    return { available: false, why, install: "use macOS, or Linux or WSL 2 on x64 or arm64" };
  }
  const path = trustedPath(process.env);
  const missing = Object.entries(PACKAGES).flatMap(([program, name]) => (findProgram(program, path) ? [] : name));
  if (missing.length === 0) return undefined;
  const [, installer = INSTALLERS["apt-get"]] =
    Object.entries(INSTALLERS).find(([manager]) => findProgram(manager, "/usr/bin:/sbin")) ?? [];
  const why = `${missing.join(" and ")} ${missing.length > 1 ? "are" : "is"} not installed`;
  return { available: false, why, install: `${installer} ${missing.join(" ")}` };
}

const settingOf = (path: string): string | undefined =>
  existsSync(path) ? readFileSync(path, "utf8").trim() : undefined;

/** What mends a trial that printed `complaint`. A container shows its host's settings, which cannot be changed in it. */
export function remedyFor(complaint: string, read = settingOf): string {
  if (/cannot be supervised.*busy/i.test(complaint)) {
    return "run Vanta outside the other sandbox that holds it; on WSL 2, set networkingMode=nat in .wslconfig";
  }
  if (["/.dockerenv", "/run/.containerenv", "/run/systemd/container"].some((path) => read(path) !== undefined)) {
    return "this is a container: rely on that, or start it with --security-opt seccomp=unconfined --security-opt apparmor=unconfined";
  }
  if (/cannot be supervised/.test(complaint)) return "use Linux 5.9 or later, with kernel.yama.ptrace_scope at most 1";
  if (read("/proc/sys/user/max_user_namespaces") === "0") return "sudo sysctl user.max_user_namespaces=15000";
  if (read("/proc/sys/kernel/unprivileged_userns_clone") === "0")
    return "sudo sysctl kernel.unprivileged_userns_clone=1";
  if (read("/proc/sys/kernel/apparmor_restrict_unprivileged_userns") === "1") {
    return "let AppArmor allow bubblewrap its user namespaces, or: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0";
  }
  return "let this user create user and network namespaces";
}
