import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

const onPath = (process.env.PATH ?? "").split(delimiter).map((folder) => join(folder, "chromium"));

export default defineConfig({
  testDir: "tests",
  workers: 1,
  forbidOnly: true,
  reporter: "list",
  // Far longer than they take, since a machine with no GPU draws in software.
  timeout: 300_000,
  expect: { timeout: 90_000 },
  use: {
    viewport: { width: 1024, height: 600 },
    // Clips then start paused, and the page draws only what changes.
    reducedMotion: "reduce",
    launchOptions: {
      executablePath: process.env.CHROMIUM ?? onPath.find(existsSync),
      args: ["--enable-unsafe-swiftshader", "--disable-background-networking"],
    },
  },
});
