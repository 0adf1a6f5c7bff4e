export { runOperands } from "../readers/shells.ts";
