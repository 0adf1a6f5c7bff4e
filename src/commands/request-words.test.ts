import { expect, test } from "vitest";
import { detailLines } from "./request-words.ts";

test("a terminal shows each field, and a value cannot pass for another field or redraw the screen", () => {
  const fields = [
    { name: "content", value: "a\npath: /Private\x1b[2K", cut: 5 },
    { name: "path", value: "/Public", cut: 0 },
  ];
  expect(detailLines({ fields, omitted: 0 })).toEqual([
    "content:",
    "  a",
    "  path: /Private\\x1b[2K",
    "5 more characters cannot be shown, and would be approved unseen.",
    "path: /Public",
  ]);
});
