import { expect, onTestFinished, test, vi } from "vitest";
import { Keyboard } from "./keyboard.ts";

test("a question that appears in the middle of a word is not answered by the rest of it", async () => {
  vi.useFakeTimers({ toFake: ["Date"] });
  const output = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const setRawMode = (isRaw: boolean) => Object.assign(process.stdin, { isRaw });
  Object.assign(process.stdin, { setRawMode });
  const keyboard = new Keyboard();
  onTestFinished(() => {
    keyboard.release();
    output.mockRestore();
    vi.useRealTimers();
  });
  const type = (text: string) => process.stdin.emit("data", text);
  const mainPrompt = () => keyboard.readLine("› ", { completions: [] });

  const task = mainPrompt();
  type("look\roka");
  expect(await task).toBe("look");
  const answer = keyboard.readLine("Allow? ");
  type("y\r");
  type("n\r");
  expect(await answer).toBe("n");
  expect(await mainPrompt()).toBe("okay");
});
