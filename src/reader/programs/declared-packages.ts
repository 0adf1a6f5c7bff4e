// The third-party packages that a manifest declares.
import { fieldsOf } from "../../core/phrase.ts";
import { nameOf } from "../../core/scope/paths.ts";

export const isManifest = (path: string): boolean => nameOf(path) === "package.json";

export function declaredPackages(_path: string, text: string): string[] {
  try {
    const sections = Object.entries(fieldsOf(JSON.parse(text))).filter(([name]) => /dependencies$/i.test(name));
    return sections.flatMap(([, packages]) => Object.keys(fieldsOf(packages)));
  } catch {
    return [];
  }
}
