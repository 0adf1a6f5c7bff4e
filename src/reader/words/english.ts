/** A word that sentences have and commands do not. */
export const FUNCTION_WORD =
  /^(?:the|an?|all|every(?:thing)?|each|any|some|this|that|these|those|my|our|your|its|their|and|then|of|to|from|for|with|into|on|in|is|are|it|me|up|out|whether|how|why|what)$/i;

/** One of these words, whole. Spaces separate them, and `_` stands for a space. */
export const anyWord = (words: string): RegExp =>
  new RegExp(`(?<![\\w-])(?:${words.trim().split(/\s+/).join("|").replaceAll("_", "[ -]")})(?![\\w-])`, "i");
