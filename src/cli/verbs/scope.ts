import { here } from "../../commands/here.ts";
import { withHome } from "../../core/scope/paths.ts";
import { Scope } from "../../core/scope/scope.ts";
import { visibleLine } from "../../platform/visible.ts";
import { Disk } from "../../reader/disk.ts";
import { absolute } from "../../reader/target.ts";
import { printResult } from "../output.ts";
import { parseFlags, usageError } from "../verb.ts";

export const help = `vanta scope [--json] PATH

Says where a path really leads, after ~, .. and symlinks, and whether that is inside the project, protected or secret.
The path need not exist. Needs no kernel and writes nothing.`;

export async function run(args: string[]): Promise<undefined> {
  const { values, positionals } = parseFlags(args, { json: { type: "boolean" } });
  const [path] = positionals;
  if (!path || positionals.length > 1) throw usageError("vanta scope PATH");
  const { world, cwd } = await here();
  const scope = new Scope(world);
  const real = new Disk(world).resolve(absolute(withHome(path, world.home), cwd));
  const answer = {
    path,
    inside_scope: scope.rootOf(real) !== undefined,
    real_path: real,
    root: world.root,
    protected: scope.guarded(real) !== undefined,
    secret: scope.secret(real) !== undefined,
  };
  const notes = [answer.protected && "protected", answer.secret && "secret"].filter(Boolean);
  printResult(answer, values.json, () =>
    visibleLine(
      [`${real} is ${answer.inside_scope ? "inside" : "outside"} the project ${world.root}`, ...notes].join("; "),
    ),
  );
}
