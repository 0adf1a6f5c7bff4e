// Built into a file of its own, which is loaded only when somebody has added tables.
export { tableParser as parser } from "../catalog/parse.ts";
