export { applyDiff } from "../readers/editors.ts";
