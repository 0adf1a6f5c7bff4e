// All of the resident kernel's code, with nothing run on loading, so that the build can keep V8's work on it.
export { startKernel } from "../kernel/start.ts";
// The build judges a few commands with these first.
export { localWorld } from "../platform/world.ts";
export { assess } from "../reader/assess.ts";
