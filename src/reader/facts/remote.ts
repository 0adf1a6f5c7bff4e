import type { Facts, Remote } from "../../core/policy/facts.ts";

export function ownRemote({ world }: Facts): Remote | undefined {
  const settings = [...(world.git.repositoryOf(world.root)?.settings().value?.values ?? [])];
  const remotes = settings.flatMap(([key, urls]) => {
    const name = /^remote\.(.+)\.url$/.exec(key)?.[1];
    return name ? { name, urls } : [];
  });
  return remotes.length === 1 ? remotes[0] : remotes.find(({ name }) => name === "origin");
}
