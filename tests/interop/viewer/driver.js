// Starts simkiln and a browser, and opens the one in the other.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const ROOT = fileURLToPath(new URL("../../..", import.meta.url));
export const THREE = join(ROOT, "tests/interop/node_modules/three");

export function launch() {
  const executablePath =
    process.env.CHROMIUM ?? execFileSync("sh", ["-c", "command -v chromium"], { encoding: "utf8" }).trim();
  const args = [
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-quic",
    // Whatever a page or the browser asks for, no name but this machine's resolves.
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
  ];
  return chromium.launch({ executablePath, args });
}

/** Runs `simkiln view` in a folder. */
export async function serve(simkiln, folder, options) {
  const port = options.includes("--port") ? [] : ["--port", "0"];
  const child = spawn(simkiln, ["view", "--no-open", ...port, ...options], { cwd: folder });
  const exited = once(child, "exit");
  const server = {
    terminal: "",
    async says(text) {
      while (!server.terminal.includes(text)) await once(child.stderr, "data");
    },
    stop() {
      child.kill("SIGINT");
      return exited;
    },
  };
  child.stderr.on("data", (text) => (server.terminal += text));
  const failed = exited.then(() => Promise.reject(new Error(server.terminal)));
  [server.address] = await Promise.race([once(createInterface(child.stdout), "line"), failed]);
  return server;
}

/** A page, with lists of its errors and of its requests to other addresses. */
export async function newPage(browser, address, viewport) {
  const page = await browser.newPage({ viewport });
  const [errors, strays] = [[], []];
  page.on("pageerror", (error) => errors.push(error.stack));
  page.on("console", (message) => {
    const isOurs = message.type() === "warning" && message.text().startsWith("THREE.");
    if (message.type() === "error" || isOurs) errors.push(message.text());
  });
  page.on("request", (request) => {
    if (
      !request
        .url()
        .replace(/^blob:/, "")
        .startsWith(address)
    )
      strays.push(request.url());
  });
  return { page, errors, strays };
}

/** Waits for the first clip. */
export function loaded(page) {
  return page.waitForFunction(() => globalThis.viewer?.clip);
}

/** Waits until the picture is that of the present state. The clip must be paused. */
export function drawn(page) {
  return page.waitForFunction(() => !viewer.isStale);
}

export async function scrub(page, frame) {
  await page.locator("#scrub").fill(String(frame));
  await drawn(page);
}
