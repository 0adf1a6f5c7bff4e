// Finding a name in a table whose keys hold several.

/** One name in a key such as `"-r|--recursive -a|--archive"`, with all the names of that row and its own spellings. */
export type Listing<T> = [row: string[], entry: T, spellings: string[]];

/** Tables are indexed when first used. A later row wins. */
export const lookUp = <T>(table: Record<string, T>, name: string): Listing<T> | undefined => indexOf(table).get(name);

const indexes = new WeakMap<object, Map<string, Listing<unknown>>>();

export function indexOf<T>(table: Record<string, T>): Map<string, Listing<T>> {
  let index = indexes.get(table);
  if (!index) {
    index = new Map();
    for (const [key, entry] of Object.entries(table)) {
      const things = key.split(/\s+/).map((thing) => thing.split("|"));
      const row = things.flat();
      for (const spellings of things) for (const name of spellings) index.set(name, [row, entry, spellings]);
    }
    indexes.set(table, index);
  }
  return index as Map<string, Listing<T>>;
}
