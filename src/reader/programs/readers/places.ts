// Paths and addresses as copying and downloading programs put them together.
import { concat, derive, literal, type Value } from "../../value.ts";

export const isUrl = (text: string): boolean => /^[a-z][a-z\d+.-]*:\/\//i.test(text);

/** The last part of a path or URL. */
export const lastName = (value: Value): Value =>
  derive(
    value,
    value.text
      .replace(/[?#].*/s, "")
      .split("/")
      .findLast(Boolean) ?? "",
  );

export const inside = (folder: Value | undefined, name: Value): Value =>
  folder ? concat([folder, literal("/"), name]) : name;
