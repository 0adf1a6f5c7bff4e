import { useLayoutEffect, useState } from "preact/hooks";

/** A value that outlives any one view. */
export class Store<T> {
  readonly #listeners = new Set<(value: T) => void>();
  #value: T;

  constructor(value: T) {
    this.#value = value;
  }

  get value(): T {
    return this.#value;
  }

  set value(value: T) {
    this.#value = value;
    for (const listener of this.#listeners) listener(value);
  }

  /** Returns the function that ends the subscription. */
  subscribe(listener: (value: T) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }
}

type Keeper = Pick<Storage, "getItem" | "setItem">;

/** For the theme and the like, as signing in clears `localStorage`. Other ports see cookies: never a secret. */
export const lastingStorage: Keeper = {
  getItem: (name) => new RegExp(`\\bvanta-${name}=(\\w+)`).exec(document.cookie)?.[1] ?? null,
  setItem(name, value) {
    // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API is asynchronous, and too new in Safari
    document.cookie = `vanta-${name}=${value}; path=/; max-age=31536000; samesite=strict`;
  },
};

/** A store that the browser keeps through a reload. */
export function remembered(storage: Keeper, name: string, initial: string): Store<string> {
  const store = new Store(storage.getItem(name) ?? initial);
  store.subscribe((value) => storage.setItem(name, value));
  // A sign-in in another tab clears this one's storage too.
  addEventListener("pagehide", () => {
    if (store.value !== initial && storage.getItem(name) === null) storage.setItem(name, store.value);
  });
  return store;
}

export function useStore<T>(store: Store<T>): T {
  const [, setSeen] = useState(store.value);
  useLayoutEffect(() => {
    setSeen(store.value);
    return store.subscribe(setSeen);
  }, [store]);
  return store.value;
}
