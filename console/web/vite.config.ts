import { defineConfig } from "vite";

export default defineConfig({
  build: {
    outDir: "../../dist/console/web",
    emptyOutDir: true,
    // The pages' policy allows no data: addresses.
    assetsInlineLimit: 0,
    license: { fileName: "assets/licences.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
