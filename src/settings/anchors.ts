// What the core is handed to read a rule's paths and commands with.
import type { Anchors } from "../core/permissions/place.ts";
import { foldsCaseAt, realPath } from "../platform/world.ts";
import { parseCommand } from "../reader/programs/dispatch.ts";

export const anchorsAt = (root: string, home: string): Anchors => ({
  root,
  home,
  foldsCase: foldsCaseAt(root),
  realPath,
  parse: parseCommand,
});
