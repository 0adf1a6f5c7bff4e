export { SYSTEM_PATH } from "./git/run.ts";
