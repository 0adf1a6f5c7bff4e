// The scripts that `vanta install --managed` fills in.
import { copyFileSync } from "node:fs";

for (const name of ["managed-hook.sh", "managed-shell.sh"]) copyFileSync(`src/install/${name}`, `dist/${name}`);
