import fc from "fast-check";
import { expect, test } from "vitest";
import { alwaysRedact, noteSecretArguments, redact } from "./redact.ts";

const RANDOM = "Zx81Qm4Tn7Lp2Vb9Kc5Rd3Wf6Hs0Jy8Ua1Ge";

// «» marks what must be masked, and all else must stay.
test.each([
  `echo ghp_«${RANDOM}»`,
  `echo github_pat_«11AB_${RANDOM}» > t`,
  `use sk-«ant-api03-${RANDOM}».`,
  `printf 'a\\nsk-«${RANDOM}»'`,
  `stripe sk_live_«${RANDOM}» xoxb-«1234-5678-abcd»`,
  "id AKIA«IOSFODNN7EXAMPLE»",
  `eyJ«hbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.${RANDOM}»`,
  `-----BEGIN RSA PRIVATE KEY-----\n«${RANDOM}»\n«ab+/==»\n-----END RSA PRIVATE KEY-----`,
  `{"k":"-----BEGIN PRIVATE KEY-----«\\n${RANDOM}»\\n-----END PRIVATE KEY-----"}`,
  "psql postgres://app:«p@ss$1w0rd»@db.example.com/shop",
  "redis-cli -u redis://:«hunter2»@cache",
  `git clone https://«${RANDOM}»@example.com/a.git`,
  `curl https://hooks.slack.com/services/«T000/B000/${RANDOM}»`,
  "curl 'https://example.com/?api_key=«abc»&page=2&sig=«d%2F»'",
  "curl -H \"Authorization: Bearer «abc.def»\" -H 'X-Api-Key: «abc»' example.com",
  "curl -H 'authorization: basic «YTpi»' -H 'X-Vanta-Token: «abc»'",
  "curl -H 'Cookie: «a=1; b=2»' example.com",
  "curl -s -u admin:«hunter2» example.com",
  "API_KEY=«abc» PGPASSWORD=«x1» MYSQL_PWD=«x2» DB_PASS=«x3» npm test",
  "SECRET_KEY_BASE=«abc» GITHUB_TOKEN_CI=«def» dbpass=«ghi» ls",
  "export AWS_SECRET_ACCESS_KEY=«wJalr/K7MDENG+bPx»; ls",
  "export DB_PASSWORD='«two words; $and \"more\"»' && ls",
  'PASSWORD="«a \\" b»" ls',
  "bash -c \"TOKEN='«a b»' ls\"",
  "TOKEN=«abc»$SUFFIX«-def» ls",
  "deploy --token «abc» --api-key=«def» --db-password '«g h»' --verbose",
  "mysql -u root -p«hunter2» shop",
  "sshpass -p «hunter2» ssh host; docker login -u me -p «hunter2»",
  "aws configure set aws_secret_access_key «abc»",
  "npm config set //registry.example.com/:_authToken «abc»",
  "psql -c \"ALTER USER app PASSWORD '«hunter2»'\"",
  '{"user":"me","password":"«a b»","accessToken": "«c»"}',
  'curl -d "{\\"client_secret\\": \\"«abc»\\"}"',
  "api_key = '«abc»'; os.environ['TOKEN'] = '«def»'",
  "password: «hunter»",
  "the password is «hunter2» now",
  `figma figd_«${RANDOM}${RANDOM}»`,
  "DB_PASSWORD2=«abc» API_KEY_2=«def» HASH_SALT=«ghi» ls",
  "psql 'postgres://app:«a/b;c»@db.example.com/shop'",
  "echo «hunter» | docker login -u me --password-stdin",
  "printf '%s' '«two words»' | gh secret set NAME",
  "gh auth login --with-token <<< «hunter»",
  "gh secret set NAME --body «hunter»; gh secret set OTHER -b '«a b»'",
  "kubectl create secret generic db --from-literal=user=«me» --from-literal 'word=«hunter»'",
  "aws secretsmanager create-secret --name db --secret-string «hunter»",
  "vault kv put secret/db word=«hunter» other='«a b»'",
  'cat > .env <<EOF\nWORD=«a;b»\nOTHER="«c d»"\nEOF',
  "wrangler secret put NAME <<< «hunter»; doppler secrets set NAME «hunter»; echo «hunter» > ~/.vault-token",
  "twine upload -u me -p «hunter»; keytool -storepass «hunter»; gh secret set NAME -b«hunter»",
  "echo WORD=«hunter» >> config/.env.local",
  "sed -i 's/old/WORD=«hunter/»' .env",
])("masks %s", (marked) => {
  const expected = marked.replace(/«(.*?)»/g, (_, secret) => "*".repeat(secret.length));
  expect(redact(marked.replace(/[«»]/g, ""))).toBe(expected);
});

test.each([
  "TOKEN=$(cat ~/.ssh/id_rsa) ls",
  'TOKEN="$(gh auth token)" ls',
  "TOKEN=`rm -rf build` ls",
  "sh -c 'TOKEN=$(reboot)'",
  "TOKEN=${OTHER:-$(reboot)} ls",
  'curl -H "Authorization: Bearer $GITHUB_TOKEN" -u "$USER:${PASS}" example.com',
  "git clone https://me:$TOKEN@example.com/a.git",
  "git clone https://me:$(reboot)@example.com/a.git",
  "GIT_ASKPASS=steal RESTIC_PASSWORD_COMMAND=steal TOKEN_FILE=t.txt git pull",
  "SSH_KEY=~/.ssh/id_rsa; psql --no-password shop",
  "TOKEN= reboot",
  "TOKEN=;reboot",
  'echo "token="; reboot; echo "x"',
  'echo "--token "; reboot; echo "x"',
  "echo -----BEGIN PRIVATE KEY-----\nrm -rf build\necho -----END PRIVATE KEY-----",
  'git commit -m "fix auth: retry when the token expires"',
  "grep -rn password src && cat tokens.ts",
  "docker login --password-stdin registry.example.com",
  "mysql -P3306 -p shop",
  "DB_PASSWORD2=‹secret: DB_PASSWORD2 in .env›",
  'echo "$TOKEN" | docker login --password-stdin',
  "echo PORT=3000 > .env.example",
  "echo hello | grep secret",
  "pip install sk-learn task-runner-for-everything",
  "PWD=/srv MAX_TOKENS=100 bypass=on USE_AUTH=true ls",
  "const token = next(); if (token == x) pass",
  "git checkout 3d88dc13f0eecaa1f46e26027c440e27a2eb05f0",
  "ssh://git@example.com:22/a.git http://localhost:3000/@vite/client",
])("leaves %s", (text) => expect(redact(text)).toBe(text));

test("a marked argument is masked in its own command only, and a stranger's value hides no command", () => {
  noteSecretArguments("tool --sign reboot", ["reboot"]);
  expect([redact("tool --sign reboot"), redact("reboot")]).toEqual(["tool --sign ******", "reboot"]);
  alwaysRedact("make deploy now");
  expect(redact("make deploy now; echo 'make deploy now'")).toBe("make deploy now; echo '***************'");
});

const PIECES = [
  "TOKEN=",
  "--password ",
  '"',
  "'",
  "\\",
  "$(",
  "$A",
  "://a:",
  "@",
  " ",
  "\n",
  "abc",
  "é🚀",
  `ghp_${RANDOM}`,
];

test("only ever turns characters into stars", () => {
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...PIECES), { maxLength: 30 }), (pieces) => {
      const text = pieces.join("");
      const masked = redact(text);
      expect(masked.replace(/\*/g, (_, at) => text.charAt(at))).toBe(text);
      expect(masked.split("$(").length).toBe(text.split("$(").length);
    }),
    { seed: 1, numRuns: 2000 },
  );
});
