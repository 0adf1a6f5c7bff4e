export { keepHook as refreshHook } from "../../hosts/setup/upkeep.ts";
