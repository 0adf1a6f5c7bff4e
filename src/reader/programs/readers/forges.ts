// GitHub, GitLab and their kin.
import { ANY, derive, MARK, show, type Value } from "../../value.ts";
import type { Call } from "../call.ts";
import { signInByHeaders } from "./http.ts";
import { isUrl } from "./places.ts";

function fieldValue(call: Call, field: Value, mayBeFile: boolean): Value {
  const value = derive(field, field.text.slice(field.text.indexOf("=") + 1));
  return mayBeFile && value.text[0] === "@" ? call.read(derive(value, value.text.slice(1))) : value;
}

/** Whether a GraphQL document only asks. An unknown part inside a query's braces is taken for a name or a number. */
function onlyQueries(call: Call, document: Value | undefined): boolean {
  const text = (document?.file ? call.peek(document.file) : document?.text) ?? ANY;
  const code = text.replace(/"(?:[^"\\]|\\.)*"|#.*/g, "");
  return /^\s*(query\b|fragment\b|\{)/.test(code) && !/(^|\})[\s,]*(mutation\b|\uFDD0\s*$)/.test(code);
}

export function forgeApi(call: Call): void {
  const [endpoint] = call.operands;
  if (!endpoint) return;
  signInByHeaders(call, call.values("-H"));
  const fields = call.options.flatMap(({ names, value }): [string, Value][] =>
    value && /^-[fF]$/.test(names[0] ?? "")
      ? [[value.text.split("=", 1)[0] ?? "", fieldValue(call, value, names[0] === "-F")]]
      : [],
  );
  const method = call.value("-X")?.text.toUpperCase() ?? (fields.length > 0 || call.has("--input") ? "POST" : "GET");
  if (isUrl(endpoint.text) && !/^https:\/\/(api\.github|gitlab)\.com\//.test(endpoint.text))
    call.connect(endpoint, undefined, MARK.test(method) ? undefined : method);
  call.absorb({ fetched: `what ${call.title} fetches` });
  call.sendsTo("the forge");
  const queries = fields.filter(([name]) => name === "query");
  const isQuery = /^\/?graphql$/.test(endpoint.text) && queries.length > 0;
  if (isQuery ? queries.every(([, query]) => onlyQueries(call, query)) : /^(GET|HEAD)$/.test(method)) return;
  const isRepository = /^(?:https:\/\/[^/]+)?\/?(?:repos\/[^/]+|orgs|projects|groups)\/[^/]+\/?$/.test(endpoint.text);
  if (method === "DELETE" && isRepository) call.act("destroy forge", `deletes ${show(endpoint)} on the forge`);
  else call.act("change forge", `sends ${MARK.test(method) ? "a request" : method} to ${show(endpoint)} on the forge`);
}

export function forgeDownload(call: Call): void {
  // The files' names are the forge's to choose.
  if (!call.has("-D", "-O")) call.write(".", { recursive: true });
  const fetched = `what ${call.title} fetches`;
  call.absorb({ fetched });
  call.analysis.downloaded ??= fetched;
}

export function forgeClone(call: Call): void {
  const [repository, ...rest] = call.operands;
  if (!repository) return;
  const host = call.name === "gh" ? "github.com" : "gitlab.com";
  const url = repository.text.includes(":") ? repository : derive(repository, `https://${host}/${repository.text}`);
  call.run(["git", "clone", url, ...rest]);
}
