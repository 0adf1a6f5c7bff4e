import { keep } from "../sandbox/macos/keeper.ts";

keep(process.cwd());
