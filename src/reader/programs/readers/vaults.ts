// Secret stores, keys and encryption.
import { derive, NAME, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { state } from "../statement.ts";

export function openssl(call: Call): void {
  const [name = ""] = call.words;
  const files = call.operands.slice(1);
  const secretFile = (value: Value): Value[] =>
    value.text.startsWith("file:") ? [derive(value, value.text.slice(5))] : [];
  for (const file of call.values("-pass").flatMap(secretFile)) call.signInWith(file);
  if (name === "rand" && call.has("-hex")) call.print(NAME);
  if (name === "s_server") state(call, "use network");
  if (name === "s_client") call.connect(call.value("-connect") ?? files[0] ?? "localhost");
  else if (/^(dgst|md5|sha\d*|verify)$/.test(name)) for (const file of files) call.read(file);
  if (call.has("-d")) call.absorb({ fetched: "what openssl decodes" });
}

export function sshKeygen(call: Call): void {
  const file = call.value("-f") ?? `${call.world.home}/.ssh/${call.has("-F") ? "known_hosts" : "id_ed25519"}`;
  const target = call.locate(file);
  if (call.has("-l", "-y", "-e", "-F") && !call.has("-R", "-p", "-c", "-H")) {
    // It prints only a key's public half, but the sandbox must let it open the file.
    call.list(file);
    if (target.kind === "path") call.service({ name: "ssh-keygen", hosts: [], credentials: [target.path] });
  } else if (call.has("-f") && !call.has("-R")) call.write(file);
  else state(call, "use credentials");
}

export function gpgOutput(call: Call): void {
  for (const file of call.operands) call.write(derive(file, `${file.text}.gpg`));
}
