/** A map that holds at most `limit` entries, and makes room by dropping the one that was used longest ago. */
export class RecentMap<Key, Value> extends Map<Key, Value> {
  readonly #limit: number;
  readonly #onEvict?: (value: Value, key: Key) => void;

  constructor(limit: number, onEvict?: (value: Value, key: Key) => void) {
    super();
    this.#limit = limit;
    this.#onEvict = onEvict;
  }

  /** Moves the entry to the end, so do not call it while looping over the map. */
  override get(key: Key): Value | undefined {
    const value = super.get(key);
    if (value !== undefined) this.set(key, value);
    return value;
  }

  override set(key: Key, value: Value): this {
    super.delete(key);
    super.set(key, value);
    if (this.size > this.#limit) {
      const [oldest, evicted] = this.entries().next().value as [Key, Value];
      super.delete(oldest);
      this.#onEvict?.(evicted, oldest);
    }
    return this;
  }
}
