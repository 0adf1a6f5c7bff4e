export { UNKNOWN } from "./abstract-value.ts";
