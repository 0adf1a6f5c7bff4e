export { importFound } from "../audit/reference/import.ts";
export { readReferenceLog, whyNotInherited } from "../audit/reference/read.ts";
