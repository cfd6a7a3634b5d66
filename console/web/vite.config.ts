import fs from "node:fs";
import { defineConfig } from "vite";

const FONT_LICENCE = new URL(import.meta.resolve("@fontsource-variable/inter/LICENSE"));

export default defineConfig({
  // Vite gathers the licences of code alone.
  plugins: [
    {
      name: "font-licence",
      generateBundle() {
        this.emitFile({
          type: "asset",
          fileName: "assets/font-licence.txt",
          source: fs.readFileSync(FONT_LICENCE),
        });
      },
    },
  ],
  build: {
    outDir: "../../dist/console/web",
    emptyOutDir: true,
    // The pages' policy allows no data: addresses.
    assetsInlineLimit: 0,
    license: { fileName: "assets/licences.md" },
    rolldownOptions: { checks: { moduleLevelDirective: false } },
  },
});
