// What an action does to a git repository.

export interface PushEffect {
  kind: "git";
  git: "push";
  /** The refs and the remote, for a reason. */
  what: string;
  manner: "plain" | "lease" | "force" | "delete";
}

export type GitEffect = PushEffect;

export const describeGit = ({ what }: GitEffect): string => `pushes ${what}`;
