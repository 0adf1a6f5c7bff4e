/** Whether a path is the folder or lies below it. Both are absolute and normal. */
export const isWithin = (path: string, folder: string): boolean =>
  (path.length === folder.length || path[folder.length] === "/" || folder === "/") && path.startsWith(folder);

export const isBelow = (path: string, folder: string): boolean => path !== folder && isWithin(path, folder);

export const childOf = (folder: string, name: string): string => (folder === "/" ? `/${name}` : `${folder}/${name}`);

export const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("/")) || "/";

export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** One expression from many, so that a list of paths can be written one to a line. */
export const anyOf = (patterns: RegExp[], flags = ""): RegExp =>
  new RegExp(patterns.map((pattern) => pattern.source).join("|"), flags);

/** `/dev/null` and its kin. */
export const isHarmlessDevice = (path: string): boolean =>
  /^\/dev\/(null|zero|full|u?random|std(in|out|err)|tty|fd\/\d+)$/.test(path);

export const isBlockDevice = (path: string): boolean =>
  /^\/dev\/([shv]d|xvd|nvme|mmcblk|r?disk|md|dm-|mapper\/|loop|nbd|mtd|zvol\/|block\/|root$|k?mem$|port$|vg)/.test(
    path,
  );

/** A user's home folder, which is taken to be beside this user's. The empty name is this user's. */
export function homeOf(home: string, user: string): string {
  if (user === "" || user === nameOf(home)) return home;
  return user === "root" ? "/root" : childOf(parentOf(home) === "/" ? "/home" : parentOf(home), user);
}

/** A path with its leading `~` or `~user` expanded. */
export const withHome = (path: string, home: string): string =>
  path[0] === "~" ? path.replace(/^~([\w.-]*)(?=\/|$)/, (_, user) => homeOf(home, user)) : path;

/** As `withHome`, for text that no shell has read: a leading `$HOME` counts too. */
export const expandHome = (text: string, home: string): string =>
  withHome(text.replace(/^(?:\$HOME|\$\{HOME\})(?=\/|$)/, "~"), home);

/** The reverse: a path as a person writes it, with `~` for the home folder. */
export const withTilde = (path: string, home: string): string =>
  isWithin(path, home) && home !== "/" ? `~${path.slice(home.length)}` : path;

/** One spelling for all that a disk without case takes to be the same name. Upper case first, so that `ſ` becomes `s`. */
export const foldCase = (path: string, foldsCase: boolean): string =>
  foldsCase ? path.normalize().toUpperCase().toLowerCase() : path;
