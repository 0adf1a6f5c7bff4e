// The sandbox's supervisor, and the scripts that start it.
import { copyFileSync, cpSync } from "node:fs";

cpSync("src/kernel/containment/supervisor", "dist/supervisor", { recursive: true });
for (const name of ["vanta-shell.sh", "git-hook.sh"]) copyFileSync(`src/kernel/containment/${name}`, `dist/${name}`);
