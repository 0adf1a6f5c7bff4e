import { expect, onTestFinished, test, vi } from "vitest";
import { Keyboard } from "./keyboard.ts";

function terminal() {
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
  return { keyboard, type, mainPrompt };
}

test("a question that appears in the middle of a word is not answered by the rest of it", async () => {
  const { keyboard, type, mainPrompt } = terminal();
  const task = mainPrompt();
  type("look\roka");
  expect(await task).toBe("look");
  const answer = keyboard.readLine("Allow? ");
  type("y\r");
  type("n\r");
  expect(await answer).toBe("n");
  expect(await mainPrompt()).toBe("okay");
});

test("a prompt that has ended leaves no listener on the terminal", async () => {
  const { type, mainPrompt } = terminal();
  const before = process.stdout.listenerCount("resize");
  const line = mainPrompt();
  type("look\r");
  await line;
  expect(process.stdout.listenerCount("resize")).toBe(before);
});
