export { move } from "../readers/copy.ts";
