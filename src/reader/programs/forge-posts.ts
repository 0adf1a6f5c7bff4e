// Which pull request or issue a forge's client writes on. Merging, approving and all else is no post.
import type { ForgePost } from "../../core/effect.ts";
import { known, type Value } from "../value.ts";
import type { GivenOption } from "./options.ts";

interface ForgeCall {
  name: string;
  path: string[];
  operands: Value[];
  frame: { cwd: string; variables: ReadonlyMap<string, unknown> };
  options: GivenOption[];
}

const given = ({ options }: ForgeCall, ...names: string[]): GivenOption[] =>
  options.filter(({ spellings }) => spellings.some((spelling) => names.includes(spelling)));

const POSTING = /^(?:pr|mr|issue) (?:create|new|edit|update|comment|note|ready|review)$/;
const THREAD_ADDRESS = /^https:\/\/[^/]+\/(.+?)\/(?:-\/)?(?:pull|issues|merge_requests)\/(\d+)/;
/** An issue or a pull request, its comments, and the replies to them. */
const POST_ENDPOINT =
  /^\/?repos\/([^/]+\/[^/]+)\/(?:issues|pulls)(?:\/(\d+|comments\/\d+)(?:\/(?:comments(?:\/\d+\/replies)?|replies|labels|reactions|requested_reviewers))?)?$/;
const REVIEW_THREAD_MUTATION = /^(?:(?:un)?resolveReviewThread|addPullRequestReviewThreadReply)$/;

/** The names of the mutations in a GraphQL document. */
function mutationsIn(document: string): string[] {
  const code = document.replace(/"(?:[^"\\]|\\.)*"|#.*/g, "");
  let depth = 0;
  const outer = [...code.matchAll(/[{}()]|[^{}()]+/g)].flatMap(([part]) => {
    depth += Number("{(".includes(part)) - Number("})".includes(part));
    return depth === 1 && code.trimStart().startsWith("mutation") ? part : [];
  });
  return (
    outer
      .join(" ")
      .replace(/\$\w+\s*:\s*[\w![\]]+|\w+\s*:/g, "")
      .match(/[\w\uFDD0]+/g) ?? []
  );
}

function apiPost(call: ForgeCall, here: string): ForgePost | undefined {
  const endpoint = known(call.operands[0]) ?? "";
  if (/^delete$/i.test(given(call, "-X").at(-1)?.value?.text ?? "")) return undefined;
  if (/^\/?graphql$/.test(endpoint)) {
    const queries = given(call, "-f", "-F").flatMap(({ value }) => (value?.text.startsWith("query=") ? value : []));
    const names = queries.flatMap(({ text }) => mutationsIn(text.slice("query=".length)));
    // A thread is named by an opaque id, so its repository is not known.
    const isReviewing = names.length > 0 && names.every((name) => REVIEW_THREAD_MUTATION.test(name));
    return isReviewing ? { repository: "", thread: "review threads" } : undefined;
  }
  const [, repository, item] = POST_ENDPOINT.exec(endpoint) ?? [];
  if (repository === undefined) return undefined;
  const thread = item && (/^\d+$/.test(item) ? `#${item}` : undefined);
  return { repository: /^(?:\{owner\}\/\{repo\}|:owner\/:repo)$/.test(repository) ? here : repository, thread };
}

export function postOf(call: ForgeCall): ForgePost | undefined {
  const { cwd, variables } = call.frame;
  const isRedirected =
    given(call, "--hostname").length > 0 ||
    [...variables.keys()].some((name) => /^(?:GH|GITLAB|GL)_(?:REPO|HOST)$/.test(name));
  if (!/^(?:gh|glab)$/.test(call.name) || isRedirected) return undefined;
  const repository = known(given(call, "-R").at(-1)?.value ?? { text: cwd });
  if (repository === undefined) return undefined;
  if (call.path[0] === "api") return apiPost(call, repository);
  const [noun, verb, item] = [...call.path, ...call.operands.map(({ text }) => text)];
  if (!POSTING.test(`${noun} ${verb}`) || (verb === "review" && given(call, "-c", "--comment").length === 0))
    return undefined;
  if (
    given(call, "--delete-last").length > 0 ||
    (item !== undefined && known({ text: item }) === undefined && verb !== "create")
  )
    return undefined;
  const [, addressed, number = item?.match(/^#?(\d+)$/)?.[1]] = THREAD_ADDRESS.exec(item ?? "") ?? [];
  if (item?.includes("://") && addressed === undefined) return undefined;
  const [named] = given(call, "-H", "--head", "--source-branch").slice(-1);
  const isOfBranch = noun !== "issue" && (verb === "create" || item === undefined);
  const head = isOfBranch ? !named || known(named.value) : undefined;
  return { repository: addressed ?? repository, thread: verb === "create" ? undefined : number && `#${number}`, head };
}
