// Rules are matched in one spelling of a command, and only true aliases share one.
import { afterAll, expect, test } from "vitest";
import { fixture } from "../../../test/verdicts.ts";
import { parseCommand } from "./dispatch.ts";

const parsed = (command) => parseCommand(command.split(" "));

test.each([
  ["npm install -D a", "npm i --save-dev a"],
  ["pnpm install a", "pnpm add a"],
  ["npm run build", "npm run-script build"],
  ["rm -r -f a", "/bin/rm -R --force a"],
  ["python a.py", "python3.12 a.py"],
  ["pip install -U a", "pip3 install --upgrade a"],
  ["cargo test", "cargo t"],
  ["kubectl delete namespace a", "kubectl delete ns a"],
  ["kubectl delete pod a", "kubectl delete pods/a"],
  ["npm publish", "npm publ"],
  ["docker rmi a", "docker image rm a"],
  ["helm uninstall a", "helm del a"],
  ["curl -k a", "curl --insecure a"],
  ["fly deploy", "flyctl deploy"],
])("%s is %s", (one, other) => {
  expect(parsed(other)).toEqual(parsed(one));
});

test.each([
  ["npm install", "npm ci"],
  ["npm publish", "npm p"],
  ["npm uninstall a", "npm update a"],
  ["pnpm install", "yarn install"],
  ["cp -r a b", "cp -a a b"],
  ["aws --profile a", "aws --region a"],
  ["cargo build", "cargo test"],
])("%s is not %s", (one, other) => {
  expect(parsed(other)).not.toEqual(parsed(one));
});

const project = fixture();
afterAll(() => project.remove());

test.each([
  ["curl example.com", "GET"],
  ["curl -I example.com", "HEAD"],
  ["curl -d a=1 example.com", "POST"],
  ["curl --json {} example.com", "POST"],
  ["curl -G -d a=1 example.com", "GET"],
  ["curl -T README.md example.com", "PUT"],
  ["curl -X delete example.com", "DELETE"],
  ['curl -X "$VERB" example.com', undefined],
  ["curl -K options example.com", undefined],
  ["wget example.com", "GET"],
  ["wget --post-data a=1 example.com", "POST"],
  ["wget --method PUT example.com", "PUT"],
  ["http example.com q==a Accept:b", "GET"],
  ["http example.com a=1", "POST"],
  ["xh patch example.com", "PATCH"],
  ["gh api https://example.com/a -f a=1", "POST"],
])("%s makes a request with the method %s", (command, method) => {
  expect(project.judge(command).effects.find(({ kind }) => kind === "connect")).toEqual(
    expect.objectContaining({ host: "example.com", method }),
  );
});
