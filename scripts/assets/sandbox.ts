// The sandbox's supervisor, and the wrapper that `vanta install` puts into place.
import { copyFileSync, cpSync } from "node:fs";

cpSync("src/kernel/containment/supervisor", "dist/supervisor", { recursive: true });
copyFileSync("src/kernel/containment/vanta-shell.sh", "dist/vanta-shell.sh");
