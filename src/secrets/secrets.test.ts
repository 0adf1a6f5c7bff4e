import { rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { scratch, writeTree } from "../../test/scratch.ts";
import { madeUp } from "../../test/secrets.ts";
import { redact } from "./redact.ts";
import { Secrets } from "./secrets.ts";

const box = scratch();
afterAll(box.remove);

const VALUE = madeUp("value", 18);
const known = () => new Secrets(box).search();

test.each([
  [".env", `export STRIPE_KEY="${VALUE}" # live\n`, "STRIPE_KEY in .env"],
  [".env", `DATABASE_URL=postgres://app:${VALUE}@db.example.com/shop\n`, "DATABASE_URL in .env"],
  ["apps/web/.env.local", `DB_PASSWORD2=${VALUE}\r\n`, "DB_PASSWORD2 in apps/web/.env.local"],
  ["config/secrets.yml", `mail:\n  password: ${VALUE}\n`, "password in config/secrets.yml"],
  [".mcp.json", `{"a":{"headers":{"Authorization":"Bearer ${VALUE}"}}}`, "Authorization in .mcp.json"],
  ["~/.zshrc", `export MY_TOKEN=${VALUE}\n`, "MY_TOKEN in ~/.zshrc"],
  [
    "~/.aws/credentials",
    `[default]\naws_secret_access_key = ${VALUE}\n`,
    "aws_secret_access_key in ~/.aws/credentials",
  ],
  ["~/.netrc", `machine example.com login me password ${VALUE}\n`, "password in ~/.netrc"],
  ["~/.pgpass", `*:5432:shop:app:${VALUE}\n`, "password in ~/.pgpass"],
  ["~/.npmrc", `//registry.example.com/:_authToken=${VALUE}\n`, "_authToken in ~/.npmrc"],
  ["~/.vault-token", `${VALUE}\n`, "the token in ~/.vault-token"],
  ["~/.docker/config.json", `{"auths":{"r":{"auth":"${btoa(`me:${VALUE}`)}"}}}`, "auth in ~/.docker/config.json"],
])("a value in %s is known by its name (%#)", (file, content, name) => {
  const [base, path] = file.startsWith("~/") ? [box.home, file.slice(2)] : [box.root, file];
  writeTree(base, { [path]: content });
  const masked = known().mask(`it is ${VALUE}.`);
  rmSync(join(base, path));
  expect(masked).toBe(`it is ‹secret: ${name}›.`);
});

test("ports, switches, addresses, defaults and placeholders are no secrets", () => {
  const text = [
    ...["PORT=54321000", "AUTH=true", "DB_PASSWORD=postgres", "JWT_SECRET=dev-secret-key", "API_KEY=your-key-here"],
    ...[
      "TOKEN=${OTHER_TOKEN}",
      "KEY_FILE=certs/dev.key",
      "TOKEN_URL=https://example.com/token",
      "NODE_ENV=development",
    ],
    ...[`NEXT_PUBLIC_KEY=${madeUp("public", 30)}`, `GITHUB_TOKEN=ghp_${"x".repeat(36)}`, "SECRET=password123"],
    ...["DATABASE_URL=postgres://postgres:postgres@localhost/shop", "AWS_ACCESS_KEY_ID=AKIAIOSFODNN7EXAMPLE"],
  ].join("\n");
  box.write({ ".env": text });
  expect(known().mask(text)).toBe(text);
});

test.each([
  [`ghp_${madeUp("a", 36)}`, "github token"],
  [`sk-proj-${madeUp("b", 48)}`, "openai token"],
  [`lin_api_${madeUp("c", 40)}`, "linear token"],
  [`AKIA${"QWERTYUIOPLKJHGF"}`, "aws token"],
])("%s is known by its shape", (token, name) => {
  expect(known().mask(`{"log":"a\\n${token}"} x=${token}`)).toBe(`{"log":"a\\n‹secret: ${name}›"} x=‹secret: ${name}›`);
});

test("a change to a secret file is seen at once", () => {
  box.write({ ".env": "" });
  const secrets = known();
  box.write({ ".env.local": `TOKEN=${VALUE}\n` });
  expect(secrets.refresh().find(VALUE)).toHaveLength(1);
  rmSync(join(box.root, ".env.local"));
  expect(secrets.refresh().find(VALUE)).toEqual([]);
});

const wrapped = (text: string, width: number) => text.replace(new RegExp(`.{${width}}`, "g"), "$&\n");
const ENCODINGS: [encode: (text: string) => string, decode: (text: string) => string][] = [
  [(text) => text, (text) => text],
  [(text) => JSON.stringify(text), (text) => text.replace(/\\(.)/g, "$1")],
  [encodeURIComponent, (text) => unescape(text)],
  [(text) => wrapped(btoa(text), 76), (text) => Buffer.from(text, "base64").toString()],
  [(text) => Buffer.from(text).toString("base64url"), (text) => Buffer.from(text, "base64").toString()],
  [
    (text) => wrapped(Buffer.from(text).toString("hex"), 60),
    (text) => Buffer.from(text.replace(/\s/g, ""), "hex").toString(),
  ],
];

test("a value is found wherever it stands, in every encoding", () => {
  const values = ["", "/", '"', "&=", "\\"].map((odd, at) => `${madeUp(`a${at}`, 9)}${odd}${madeUp(`b${at}`, at * 9)}`);
  box.write({ ".env": values.map((value, at) => `KEY_${at}_SECRET='${value}'`).join("\n") });
  const secrets = known();
  const around = fc.string({ maxLength: 200, size: "max" });
  fc.assert(
    fc.property(
      fc.constantFrom(...values),
      fc.constantFrom(...ENCODINGS),
      around,
      around,
      (value, [encode, decode], before, after) => {
        const text = encode(before + value + after);
        expect(decode(text)).toContain(value);
        expect(secrets.mask(text)).toContain(`‹secret: KEY_${values.indexOf(value)}_SECRET in .env›`);
        expect(decode(redact(text).replaceAll("*", "0"))).not.toContain(value.slice(2, 8));
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

test("a secret file deep in a large tree is found, and so is one that comes later", async () => {
  const large = scratch();
  onTestFinished(large.remove);
  large.write(Object.fromEntries(Array.from({ length: 900 }, (_, n) => [`p/${n}/a`, ""])));
  large.write({ "p/899/a1/b/c/d/.env": `DEEP_KEY=${VALUE}\n` });
  const secrets = new Secrets(large).search();
  await expect.poll(() => secrets.mask(VALUE), { timeout: 60_000 }).toContain("DEEP_KEY");
  const later = madeUp("later", 18);
  large.write({ "p/898/.env": `LATER_KEY=${later}\n` });
  await expect.poll(() => secrets.search().mask(later), { timeout: 60_000 }).toContain("LATER_KEY");
});
