// The folders that a host was started with.
import { isAbsolute, resolve } from "node:path";
import type { HostName } from "../../hosts/status.ts";
import { argumentsFrom } from "../../platform/ancestors.ts";

/** `several`: every word up to the next option is a folder. `commas`: one word lists them. */
const OPTIONS: Partial<Record<HostName, { name: string; takes?: "several" | "commas" }>> = {
  claude: { name: "--add-dir", takes: "several" },
  codex: { name: "--add-dir" },
  copilot: { name: "--add-dir" },
  gemini: { name: "--include-directories", takes: "commas" },
};

export function foldersIn(host: HostName, argv: string[]): string[] {
  const option = OPTIONS[host];
  const folders: string[] = [];
  let isValue = false;
  for (const word of argv) {
    if (!option || word === "--") break;
    if (word.startsWith(`${option.name}=`)) folders.push(word.slice(option.name.length + 1));
    else if (isValue && !word.startsWith("-")) folders.push(word);
    isValue = word === option.name || (isValue && option.takes === "several" && !word.startsWith("-"));
  }
  return (option?.takes === "commas" ? folders.flatMap((list) => list.split(",")) : folders).filter(Boolean);
}

/** From the nearest process above the hook that names any. Without the folder it began in, only absolute ones. */
export function foldersOnCommandLine(host: HostName, hookPid: number, startedIn: string | undefined): string[] {
  const named =
    argumentsFrom(hookPid)
      ?.map((argv) => foldersIn(host, argv))
      .find(({ length }) => length > 0) ?? [];
  return named.flatMap((folder) => (startedIn || isAbsolute(folder) ? resolve(startedIn ?? "/", folder) : []));
}
