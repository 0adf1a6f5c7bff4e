import fc from "fast-check";
import { expect, test } from "vitest";
import { fitForLog } from "./contents.ts";

const fit = (event: string, span?: { start: number; end: number }) => fitForLog({ kind: "gate", event, span });

test.each([
  "cat > notes.txt <<EOF\nBODY\nEOF",
  "cat <<'EOF' >> 'my notes.txt'\nBODY $(not run) it's\nEOF\nls",
  'mkdir -p a && cat > "a/$NAME" << "END"\nBODY\nEND\n',
  "# it's a comment\ntee notes.txt <<-EOF\n\tBODY\n\tEOF",
  "cat > a <<A\nBODY\nA\ncat > b <<B\nBODY\nB",
])("leaves out a file's contents: %j", (command) => {
  const { event } = fit(command);
  expect(event).not.toContain("BODY");
  expect(event).toMatch(/\n\[\d+ characters left out\]\n/);
  expect(event.split("\n")[0]).toBe(command.split("\n")[0]);
});

test.each([
  "bash <<EOF\nRAN\nEOF",
  "cat <<EOF | sh\nRAN\nEOF",
  "cat <<EOF > >(sh)\nRAN\nEOF",
  "cat > a <<EOF\n$(RAN)\nEOF",
  "cat > a <<EOF\nEO\\\nF\nRAN\nEOF",
  "cat > a <<EOF\ntext\nEOF\nRAN\nEOF",
  "cat > a <<E'F'\ntext\nEF\nRAN\nE_",
  "cat > a <<<EOF\nRAN\nEOF",
  "# cat > a <<EOF\nRAN\nEOF",
  "echo '; cat > a <<EOF '\nRAN\nEOF",
  "echo '\ncat > a <<EOF\n'; RAN\nEOF",
  "true <<A\ncat > a <<B\nA\nRAN\nB",
  "cat() { sh; }\ncat > a <<EOF\nRAN\nEOF",
])("keeps what runs: %j", (command) => expect(fit(command).event).toContain("RAN"));

test("every text is redacted", () => {
  const text = "API_KEY=hunter2";
  const entry = fitForLog({ kind: "gate", event: text, reason: text, agent: text, cwd: text + " x".repeat(5000) });
  expect(JSON.stringify(entry)).not.toContain("hunter2");
  expect(entry.cwd).toHaveLength(1025);
});

test("the deciding part keeps its span, however much is left out around it", () => {
  const length = fc.integer({ min: 0, max: 20_000 });
  fc.assert(
    fc.property(length, length, length, (body, before, after) => {
      const start = `cat > a <<EOF\n${"b".repeat(body)}\nEOF\n${" ".repeat(before)}`;
      const { event, span } = fit(`${start}git push${" ".repeat(after)}`, {
        start: start.length,
        end: start.length + 8,
      });
      expect(event.slice(span?.start, span?.end)).toBe("git push");
      expect(event.length).toBeLessThan(8192 + 100);
    }),
    { seed: 1 },
  );
});
