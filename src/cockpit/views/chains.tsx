// The state of the logs' hash chains, which every view shows when one is broken.
import type { VNode } from "preact";
import { useLayoutEffect } from "preact/hooks";
import type { ChainReport, ProjectEntry } from "../../audit/query.ts";
import { plural } from "../../commands/wording.ts";
import { withQuery } from "../kernel/api.ts";
import { type Loaded, useKernel } from "../kernel/use-kernel.ts";
import { followLink } from "../navigation.ts";
import { Store, useStore } from "../store.ts";
import { Icon } from "../ui/icon.tsx";
import { Badge, Problem, ProjectName } from "../ui/layout.tsx";

const chains = new Store<Partial<Loaded<ChainReport[]>>>({});

/** For when entries have just been read from the files, which may have changed since the last check. */
export const checkChainsNow = (): void => chains.value.reload?.();

function useChains(root?: string): ChainReport[] | undefined {
  return useStore(chains).data?.filter(({ project }) => !root || project === root);
}

/** It keeps the state up to date for all views. */
export function BrokenChainAlert(): VNode | null {
  const loaded = useKernel<ChainReport[]>("/api/log/chains", 3000);
  useLayoutEffect(() => {
    chains.value = loaded;
  }, [loaded.data, loaded.error]);
  const [first, ...others] = loaded.data?.filter((chain) => !chain.intact) ?? [];
  if (!first) return null;
  return (
    <a
      class="alert block"
      href={withQuery("/activity", { root: others.length === 0 ? first.project : "" })}
      onClick={followLink}
    >
      <Icon name="link" />
      <span>
        The log of <ProjectName root={first.project} /> {others.length > 0 && `and ${plural(others.length, "other")} `}
        fails its check
      </span>
    </a>
  );
}

export function ChainBadge({ root }: { root?: string }): VNode {
  const reports = useChains(root);
  const { error } = useStore(chains);
  if (!reports) return <Badge tone="plain">{error ? "Chain not checked" : "Checking the chain…"}</Badge>;
  const events = reports.reduce((sum, chain) => sum + (chain.intact ? chain.events : 0), 0);
  const isIntact = reports.every((chain) => chain.intact);
  return (
    <Badge tone={isIntact ? "allow" : "block"}>
      <Icon name="link" />
      {isIntact ? `Chain intact · ${plural(events, "event")}` : "Chain broken"}
    </Badge>
  );
}

export const ChainProblems = ({ root }: { root?: string }): VNode => (
  <>
    {useChains(root)?.map(
      (chain) => !chain.intact && <Problem key={chain.project}>{`${chain.project}: ${chain.problem}`}</Problem>,
    )}
  </>
);

/** Marks an entry that cannot be shown to be the kernel's. */
export function ForgedMark({ entry }: { entry: ProjectEntry }): VNode | null {
  const { forged } = useChains(entry.project)?.[0] ?? {};
  if (forged === "unknown") return <Badge tone="ask">Not verified</Badge>;
  return forged?.some(({ seq, h }) => seq === entry.seq && h === entry.h) ? (
    <Badge tone="block">Fails its check</Badge>
  ) : null;
}
