export { findProgram, trustedPath } from "../kernel/containment/programs.ts";
