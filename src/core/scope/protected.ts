import { anyOf } from "./paths.ts";

/** The folders of a project, or of the home folder, that hold Vanta's state or a host agent's hooks. */
export const GUARD_FOLDERS: readonly string[] = [
  ...[".vanta", ".claude", ".codex", ".gemini", ".copilot", ".cursor", ".opencode"],
  ...[".github/hooks", ".github/copilot", ".config/opencode"],
];

export const GUARD_FILES: readonly string[] = ["api-token", "audit.key", "settings.json", "hooks.json", "config.toml"];

export const VANTA_STATE = /\/\.vanta(?:\/|$)/;
export const VANTA_CODE = /\/node_modules\/(?:\.bin\/)?vanta(?:\/|$)/;
/** In Vanta's folders: what would let an agent forge the log, act as the operator or read undo's copies. */
export const VANTA_KEY =
  /(?:token|key|secret)[^/]*$|^\/export\.json$|\/(?:keys|tokens|hook|hooks|kernel)(?:\/|$)|^\/undo(?:\/|$)/;

/** Settings in which hooks are one subject among many, so that an edit can leave them as they were. */
export const HOST_SETTINGS = anyOf(
  [
    /\/\.claude\/settings(?:\.local)?\.json$/,
    /\/\.codex\/(?:[^/]+\.)?config\.toml$/,
    /\/\.gemini\/settings\.json$/,
    /\/\.copilot\/(?:settings|config)\.json$/,
    /\/\.github\/copilot\/settings(?:\.local)?\.json$/,
    /\/opencode\.jsonc?$/,
  ],
  "i",
);

/** Every file that switches a host agent's hooks on or off. */
export const HOST_SWITCH = anyOf(
  [
    HOST_SETTINGS,
    /\/\.(?:codex|cursor)\/hooks\.json$/,
    /\/\.gemini\/trustedFolders\.json$/,
    /\/\.copilot\/hooks(?:\/|$)/,
    /\/\.github\/hooks\/[^/]+\.json$/,
    /\/(?:\.config\/|\.)opencode\/plugins?(?:\/|$)/,
    /^(?:\/private)?\/etc\/(?:claude-code|codex|gemini-cli|github-copilot|cursor|opencode)(?:\/|$)/,
    /^\/Library\/Application Support\/(?:ClaudeCode|GeminiCli|Cursor|opencode)(?:\/|$)/,
  ],
  "i",
);

/** To replace or remove one of these folders is to replace or remove the switches in it. */
export const HOST_FOLDER =
  /\/\.(?:claude|codex|gemini|copilot|cursor|opencode|config\/opencode|github\/(?:hooks|copilot))$/;

/** Files whose content the system, a shell or git will run later. The path has `~` for the home folder. */
export const STARTUP_FILE = anyOf(
  [
    /^~\/\.(?:bash(?:rc|_profile|_login|_logout|_aliases)|z(?:shrc|shenv|profile|login|logout)|profile|[tk]?c?shrc)$/,
    /^~\/\.(?:gitconfig|config\/(?:git\/config|fish\/|autostart\/|systemd\/)|ssh\/(?:config|rc|authorized_keys))/,
    /\/Library\/Launch(?:Agents|Daemons)\//,
    /^(?:\/private)?\/etc\/(?:profile|bash|zsh|cron|systemd|init|rc|sudoers|environment|ld\.so)/,
    /\/\.git\/(?:(?:modules|worktrees)\/.+\/)?(?:hooks(?:\/|$)|config(?:\.worktree)?$)/,
    /\/\.(?:husky|githooks)\/[^/]+$/,
  ],
  "i",
);
