import { defineConfig } from "vitest/config";

const END_TO_END = { testTimeout: 300_000, hookTimeout: 900_000, fileParallelism: false };

// Many tests start real processes, so the limits are there to catch a hang, not to time anything.
export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["{src,test}/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } },
      { test: { ...END_TO_END, name: "e2e", include: ["e2e/**/*.e2e.ts"] } },
      {
        test: {
          ...END_TO_END,
          name: "firefox",
          include: ["e2e/*cockpit*.e2e.ts"],
          env: { BROWSER_UNDER_TEST: "firefox" },
        },
      },
    ],
  },
});
