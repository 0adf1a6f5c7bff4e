// The kernel as the launcher starts it, in the background. Finding another one running is no failure.
import { requireBuilt } from "../platform/compiled.ts";
import { messageOf } from "../platform/errors.ts";
import { findHomes } from "../platform/home.ts";
import { builtFile } from "../platform/installation.ts";
import type * as Resident from "./resident.ts";

const { startKernel } = requireBuilt<typeof Resident>(builtFile("resident.cjs"));

startKernel(findHomes()).catch((error: unknown) => {
  console.error(messageOf(error));
  process.exit(1);
});
