import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const END_TO_END = { testTimeout: 300_000, hookTimeout: 900_000 };

// Many tests start real processes, so the limits are there to catch a hang, not to time anything.
export default defineConfig({
  test: {
    // The default leaves a core free, which on two cores means one file at a time. These tests mostly wait for processes.
    maxWorkers: availableParallelism(),
    projects: [
      { test: { name: "unit", include: ["{src,test}/**/*.test.ts"], testTimeout: 120_000, hookTimeout: 120_000 } },
      { test: { ...END_TO_END, name: "e2e", include: ["e2e/**/*.e2e.ts"], globalSetup: "e2e/install.ts" } },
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
