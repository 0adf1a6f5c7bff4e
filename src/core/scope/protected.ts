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
  /(?:token|key|secret)[^/]*$|^\/(?:export|notify)\.json$|\/(?:keys|tokens|hook|hooks|kernel)(?:\/|$)|^\/undo(?:\/|$)/;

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

const AGENT_FOLDERS = [
  ...["claude", "codex", "gemini", "copilot", "cursor", "opencode", "config/opencode", "agents", "github"],
  ...["windsurf", "codeium/windsurf", "roo", "kilocode", "kiro", "clinerules", "continue", "amazonq", "junie", "qwen"],
].join("|");
const inAgentFolder = (rest: RegExp): RegExp => new RegExp(`/\\.(?:${AGENT_FOLDERS})/(?:${rest.source})`);

/** Whatever these hold, an agent or an editor later runs it or takes rights from it. */
export const AGENT_PROGRAM = anyOf(
  [
    /\/(?:\.mcp|\.lsp|\.claude|claude_desktop_config|(?:cline_)?mcp_settings|gemini-extension)\.json$/,
    inAgentFolder(/(?:settings\/|mcp\/)?(?:mcp|lsp)(?:[-_]config)?\.json$/),
    inAgentFolder(/(?:hooks|extensions|(?<!github\/)(?:tools?|(?:installed-)?plugins?|policies|mcpServers))(?:\/|$)/),
    inAgentFolder(/(?:hooks|permissions(?:-config)?)\.json$|\.env$|skills?\/.+\/hooks\.json$/),
    /\/\.claude\/(?:(?:workflows|shell-snapshots|session-env|jobs|daemon)(?:\/|$)|statusline[^/]*$)/,
    /\/\.claude\/(?:scheduled_tasks|launch|daemon)\.json$/,
    /\/\.codex\/rules(?:\/|$)/,
    /\/\.cursor\/(?:cli|cli-config|environment|worktrees|sandbox)\.json$/,
    /\/(?:\.config\/|\.)opencode\/package\.json$/,
    /\/(?:\.vscode|\.zed|\.config\/zed|Code\/User)\/(?:tasks|mcp|debug)\.json$/,
    /\/\.idea\/(?:(?:runConfigurations|tools)(?:\/|$)|(?:workspace|watcherTasks|startup)\.xml$|mcp\.json$)/,
    /\/(?:\.run\/[^/]+\.xml|\.nvim\.lua|\.nvimrc|\.exrc|\.dir-locals\.el|\.helix\/languages\.toml|\.gitpod\.yml)$/,
  ],
  "i",
);

/** Instructions for a model, which may also hold shell lines, hooks and grants. */
export const AGENT_PROMPT = anyOf(
  [/\/SKILL\.md$/, inAgentFolder(/(?:commands?|agents?|prompts|modes?|chatmodes)\/.+\.(?:md|toml|json|ya?ml)$/)],
  "i",
);

/** Settings of which only some keys name a program or give a right. */
export const EDITOR_SETTINGS = anyOf(
  [
    /\/(?:\.vscode|\.zed|\.config\/zed|Code\/User|\.qwen)\/(?:settings|launch)\.json$|\.code-workspace$/,
    /\/\.?devcontainer\.json$/,
    /\/\.(?:claude|codex|cursor)-plugin\/(?:plugin|marketplace)\.json$/,
  ],
  "i",
);

/** What is put into one of these folders, or in its place, may be any of the three kinds above. */
export const EXTENSION_FOLDER = anyOf(
  [
    new RegExp(`/\\.(?:${AGENT_FOLDERS}|vscode|zed|idea|devcontainer)$`),
    inAgentFolder(/(?:skills?|commands?|agents?|prompts|modes?|chatmodes|settings)(?:\/|$)/),
    /\/\.devcontainer\/[^/]+$/,
  ],
  "i",
);
