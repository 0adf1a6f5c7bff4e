// The sandbox opens only the hosts and credentials that a command's effects name.
import { afterAll, expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { fixture } from "../../../test/verdicts.ts";

const project = fixture({ ".npmrc": "@shop:registry=http://127.0.0.1:4873/\n" });
writeTree(project.home, {
  ".npmrc": "registry=https://me:hunter2@npm.example.com/\n//npm.example.com/:_authToken=hunter2\n",
  ".config/pip/pip.conf": "[global]\nindex-url = https://pypi.example.com/simple\n",
  ".config/go/env": "GOPROXY=https://go.example.com,direct\n",
  ".kube/config":
    "clusters:\n- cluster:\n    server: https://k8s.example.com:6443\nusers:\n- user:\n    token: hunter2\n",
});
afterAll(() => project.remove());

const servicesOf = (command) => project.judge(command).effects.filter(({ kind }) => kind === "service");

test.each([
  ["npm ci", ["registry.npmjs.org", "127.0.0.1:4873", "npm.example.com"], ".npmrc"],
  ["pip install -r requirements.txt", ["files.pythonhosted.org", "pypi.example.com"], ".config/pip"],
  ["go test ./...", ["proxy.golang.org", "go.example.com"]],
  ["cargo build", ["index.crates.io", "static.crates.io"]],
  ["gh pr view 1", ["*.github.com"], ".config/gh"],
  ["kubectl get pods", ["k8s.example.com:6443"], ".kube"],
  ["psql postgres://me:hunter2@db.example.com/shop -c 'select 1'", ["db.example.com:5432"], ".pgpass"],
])("%s is allowed, and names what it reaches but no password", (command, hosts, credentials) => {
  const services = servicesOf(command);
  expect(project.judge(command).risk).toBe("allow");
  expect(services.flatMap((service) => service.hosts)).toEqual(expect.arrayContaining(hosts));
  expect(services.flatMap((service) => service.credentials)).toEqual(
    credentials ? expect.arrayContaining([`${project.home}/${credentials}`]) : [],
  );
  expect(JSON.stringify(services)).not.toContain("hunter2");
});

test("a package script reaches nothing", () => {
  expect(servicesOf("npm test")).toEqual([]);
});

test.each([
  "vault login hunter2",
  "vault kv put secret/shop password=hunter2",
  "heroku config:set KEY=hunter2",
  "gh secret set KEY --body hunter2",
  "docker login -p hunter2 example.com",
  "redis-cli -a hunter2 set key hunter2",
  "psql postgres://me:hunter2@example.com/shop -c 'drop table a'",
  "mysql -phunter2 shop",
  "networksetup -setairportnetwork en0 home hunter2",
])("the reason for %s holds no password", (command) => {
  const { risk, findings } = project.judge(command);
  expect(risk).not.toBe("allow");
  expect(findings.map(({ reason }) => reason).join()).not.toContain("hunter2");
});
