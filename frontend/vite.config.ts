import react from "@vitejs/plugin-react";
import { defineConfig } from "vite";

export default defineConfig({
  plugins: [react()],
  base: "/static/",
  // Fonts stay files: the content security policy allows no data: address for them.
  build: { outDir: "../labeler/static", emptyOutDir: true, assetsInlineLimit: 0 },
});
