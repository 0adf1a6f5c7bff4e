import { gitFacts as factsOf, type GitFacts } from "./git/facts.ts";

export { SYSTEM_PATH } from "./git/run.ts";
export type { GitFacts };
export const gitFacts = (root: string, home: string, _?: unknown): GitFacts => factsOf(root, home);
