// What stands for the unknown parts of a word, so that the known parts around them can still be judged.
// The marks are Unicode noncharacters, which are reserved for a program's own use.
/** Any text at all. */
export const ANY = "\uFDD0";
/** Part of one file name: a number, a date, a hash. */
export const NAME = "\uFDD1";
/** Any number of folders, going down only. */
export const BELOW = "\uFDD2";
/** An unquoted `*`, `?` and `[`. */
export const STAR = "\uFDD3";
export const ONE = "\uFDD4";
export const SET = "\uFDD5";

export const MARK = /[\uFDD0-\uFDD5]/;
