// The sandbox opens only the hosts and credentials that a command's effects name.

import { afterAll, expect, test } from "vitest";
import { writeTree } from "../../../test/scratch.ts";
import { fixture } from "../../../test/verdicts.ts";
import { emptyMemory } from "../../core/memory.ts";
import { localWorld } from "../../platform/world.ts";
import { Analysis } from "../analysis.ts";
import { readCall, readers } from "../tools/call.ts";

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

test.each([
  "gh secret set KEY --body hunter2",
  "gh secret set KEY -b hunter2",
  "kubectl create secret generic db --from-literal=password=hunter2",
  "docker login -u me -p hunter2 example.com",
  "helm registry login example.com --password hunter2",
  "mysql -phunter2 shop -e 'select 1'",
  "sshpass -p hunter2 ssh example.com",
  "redis-cli -a hunter2 ping",
  "curl -u me:hunter2 example.com",
  "vault kv put secret/shop password=hunter2",
  "vault login hunter2",
  "aws secretsmanager put-secret-value --secret-id a --secret-string hunter2",
  "aws ssm put-parameter --name a --value hunter2 --type SecureString",
  "npm config set //example.com/:_authToken hunter2",
  "fly secrets set KEY=hunter2",
])("the secret in %s is singled out for the log", (command) => {
  const analysis = new Analysis(localWorld(project), emptyMemory(), readers, false);
  readCall(analysis, { tool: "shell_cmd", input: { command } });
  expect(analysis.secretArguments).toEqual(["hunter2"]);
});
