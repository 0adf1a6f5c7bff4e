export { rules } from "@secretlint/secretlint-rule-preset-recommend";
