// node bundle.ts OUT
//
// Bundles each folder of `src` into OUT/dist: its `main.ts(x)` into `main.js`, and its `style.css`.
// A folder's `page.html` gets both inside it, under a policy that allows those two alone.
// Nothing is written outside OUT, since the sources may be read-only or shared by two builds.

import { spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, existsSync, globSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join, resolve } from "node:path";

const out = resolve(process.argv[2]);
const read = (...path: string[]) => readFileSync(join(...path), "utf8");

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

/** Installs the bundler and the pages' libraries, unless these versions are there already. */
function install() {
  const lock = read(import.meta.dirname, "package-lock.json");
  const installed = join(out, "node_modules", "installed-lock.json");
  if (existsSync(installed) && read(installed) === lock) return;
  writeFileSync(join(out, "package-lock.json"), lock);
  writeFileSync(join(out, "package.json"), read(import.meta.dirname, "package.json"));
  const flags = ["--omit=dev", "--ignore-scripts", "--no-audit", "--no-update-notifier"];
  const npm = spawnSync("npm", ["ci", ...flags, `--cache=${join(out, "npm-cache")}`], {
    cwd: out,
    env: { ...process.env, NODE_DISABLE_COMPILE_CACHE: "1" },
    stdio: ["ignore", "ignore", "inherit"],
  });
  if (npm.error) fail(`npm cannot be run (${npm.error.message}). It comes with Node.js.`);
  if (npm.status !== 0) fail("npm could not install the libraries. Can it reach its registry?");
  writeFileSync(installed, lock);
}

async function bundle() {
  for (const stale of ["src", "dist"]) rmSync(join(out, stale), { recursive: true, force: true });
  // Beside the originals, imports would find whatever a developer has installed there.
  cpSync(join(import.meta.dirname, "src"), join(out, "src"), { recursive: true });
  const esbuild: typeof import("esbuild") = createRequire(join(out, "package.json"))("esbuild");
  await esbuild.build({
    absWorkingDir: out,
    entryPoints: globSync("src/*/{main.ts,main.tsx,style.css}", { cwd: out }),
    outbase: "src",
    outdir: "dist",
    bundle: true,
    minify: true,
    format: "esm",
    target: "es2023",
    jsx: "automatic",
    jsxImportSource: "preact",
    tsconfigRaw: {},
  });
}

function inline(folder: string) {
  const [script, style] = ["main.js", "style.css"].map((file) => read(out, "dist", folder, file));
  const hash = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  const skeleton = read(out, "src", folder, "page.html");
  // A page that is opened as a file has no origin for `'self'` to match.
  const frames = skeleton.includes("<iframe") ? "; frame-src 'self' file:" : "";
  const policy = `default-src 'none'; script-src ${hash(script)}; style-src ${hash(style)}; img-src data:; base-uri 'none'${frames}`;
  const parts: Record<string, string> = {
    policy: `<meta http-equiv="Content-Security-Policy" content="${policy}">`,
    style: `<style>${style}</style>`,
    script: `<script type="module">${script}</script>`,
  };
  const page = skeleton.replace(/<!-- (\w+) -->/g, (comment, name) => parts[name] ?? comment);
  writeFileSync(join(out, "dist", folder, "page.html"), page);
  writeFileSync(join(out, "dist", folder, "policy.txt"), policy);
}

install();
await bundle().catch((error) => fail(`${error.errors ? "esbuild failed" : error}`));
for (const page of globSync("*/page.html", { cwd: join(out, "src") })) inline(dirname(page));
