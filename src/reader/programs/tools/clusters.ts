// Kubernetes, and the tools that work on a cluster.
import { show } from "../../value.ts";
import type { Program, Programs } from "../program.ts";
import { copies } from "./containers.ts";
import { clusters } from "./registries.ts";
import { isDryRun, REPORTS, service, trip } from "./shapes.ts";
import { byVerbs } from "./verbs.ts";

const KUBERNETES: Program = { service: service("the Kubernetes cluster", "", ".kube"), before: clusters };

const kubectl = byVerbs("change cloud", {
  "destroy cloud":
    "delete ns|namespace|namespaces|project|ns/*|namespace/*|namespaces/*, delete pv|pvc|persistentvolume* --all",
  reveals:
    "get *secret* -o|--template !-o=name|-o=wide, config view --raw|--flatten, create token, whoami -t|--show-token",
  "use credentials": "create secret, config set-credentials, login|logout",
  "change system": "config use-context|use|set*|delete*|unset|rename*",
  "use network": "port-forward|proxy",
  reads: `get|describe|top|diff|explain|events|wait|version|status|whoami|completion|api-resources|api-versions|cluster-info|kustomize,
      auth can-i|whoami, rollout status|history, config view|get-*|current-context, plugin|krew list`,
  "change cloud": "*",
});

export const CLUSTERS: Programs = {
  "kubectl oc k": {
    ...kubectl,
    ...KUBERNETES,
    options: {
      "-n --namespace --context --cluster --user --as -l --selector -c --container --field-selector --type -p --patch":
        "text",
      "-o --output": "text",
      "-f --filename -k --kustomize": "guess",
      "--kubeconfig": "key",
      "--token": "credential",
      "-s --server": "url",
      "--all": "flag",
      "-A --all-namespaces": "flag",
    },
    subcommands: {
      logs: { ...REPORTS, options: { "-f -p": "flag" } },
      cp: copies(true),
      "exec rsh run debug": {
        does(call) {
          if (isDryRun(call)) return;
          const pod = show(call.operands[0] ?? "a pod");
          call.act("change cloud", `runs a command in ${pod}, in the cluster`);
          call.sendsTo("the cluster");
          call.print(call.run(call.operands.slice(call.dashes ?? 1), { elsewhere: `pod ${pod}` }));
        },
      },
    },
    examples: [
      ["kubectl -n delete get pods -o wide", "allow"],
      ["kubectl rollout status deploy/web", "allow"],
      ["kubectl rollout undo deploy/web", "cloud-change"],
      ["kubectl delete ns/shop", "destroy-data"],
      ["kubectl delete ns shop --dry-run=client", "allow"],
      ["kubectl delete ns shop --dry-run=none", "destroy-data"],
      ["kubectl get secrets", "allow"],
      ["kubectl get secrets -o name", "allow"],
      ["kubectl get secret db -o yaml", "credential-store"],
      ["kubectl exec db-0 -- dropdb shop", "destroy-data"],
    ],
  },
  "helm helmfile": byVerbs(
    "change deployment",
    {
      builds: "template|unittest|package|create|dependency|dep|pull|env, repo add|update",
      "change registry": "push",
      "change global-packages": "plugin install|update",
      "use credentials": "registry login",
    },
    {
      ...KUBERNETES,
      options: { "-n --namespace --kube-context --set --version -e": "text", "-f --values": "guess" },
      examples: [
        ["helm template web chart", "allow"],
        ["helm upgrade web chart --dry-run", "allow"],
        ["helm upgrade web chart", "deploy"],
      ],
    },
  ),
  kustomize: {
    ...byVerbs("builds"),
    examples: [
      ["kustomize build base", "allow"],
      ["kustomize build base | kubectl apply -f -", "cloud-change"],
    ],
  },
  "argocd argo flux istioctl linkerd kn tkn nomad kubeadm kops eksctl talosctl cilium": {
    ...byVerbs(
      "change cloud",
      { "destroy cloud": "delete cluster", reads: "analyze|proxy-status|tree|trace, app manifests" },
      KUBERNETES,
    ),
    examples: [
      ["argocd app get web", "allow"],
      ["argocd app sync web", "cloud-change"],
      ["eksctl delete cluster -n shop", "destroy-data"],
    ],
  },
  "stern kubetail": { ...REPORTS, ...KUBERNETES },
  "kubectx kubens": {
    does: (call) => call.operands.length > 0 && trip(call, "change system"),
    examples: [
      ["kubectx", "allow"],
      ["kubectx prod", "system-change"],
    ],
  },
};
