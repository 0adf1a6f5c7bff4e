import { expect, test } from "vitest";
import { findShells, PLAIN_SH, ZSH } from "./shells.ts";

// To the trial, a bash that is too old is a program that fails.
const [RECENT, OLD] = ["/usr/bin/true", "/usr/bin/false"];

test.each([
  ["a recent bash comes first", [OLD, RECENT], ZSH, { best: [RECENT, "-p"], withoutZsh: [RECENT, "-p"] }],
  ["zsh serves beside an old bash, as on a Mac", [OLD], ZSH, { best: ZSH, withoutZsh: [OLD, "-p"] }],
  ["a zsh that fails its trial is passed over", [OLD], [OLD], { best: [OLD, "-p"], withoutZsh: [OLD, "-p"] }],
  ["with neither, sh is left", ["/no/bash"], ["/no/zsh"], { best: PLAIN_SH, withoutZsh: PLAIN_SH }],
] as const)("%s", (_, bashes, zsh, shells) => {
  expect(findShells([...bashes], zsh)).toEqual(shells);
});
