import { defineConfig } from "vite";

export default defineConfig({
  root: "page",
  // The server puts the launch's token at the start of every path.
  base: "./",
  build: {
    outDir: "../dist",
    emptyOutDir: true,
    // The page's content policy allows no `data:` addresses.
    assetsInlineLimit: 0,
    // Nothing crosses a network, so three.js needs no splitting.
    chunkSizeWarningLimit: 1500,
    reportCompressedSize: false,
    license: { fileName: "licences.txt" },
  },
});
