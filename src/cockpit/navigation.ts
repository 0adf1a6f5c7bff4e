import { Store, useStore } from "./store.ts";

export const path = new Store(location.pathname);
const query = new Store(location.search);

function follow(): void {
  path.value = location.pathname;
  query.value = location.search;
}

addEventListener("popstate", follow);

/** `replace` leaves no step for Back, as for each letter that is typed. */
export function navigate(to: string, how: "push" | "replace" = "push"): void {
  const address = to.replace(/\?$/, "");
  if (address !== location.pathname + location.search) history[`${how}State`](null, "", address);
  follow();
}

export const useQuery = (): URLSearchParams => new URLSearchParams(useStore(query));

/** A link within the page must not load it again: it could not come back while the kernel is down. */
export function followLink(event: MouseEvent & { currentTarget: HTMLAnchorElement }): void {
  event.preventDefault();
  navigate(event.currentTarget.pathname + event.currentTarget.search);
}
