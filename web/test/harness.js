import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = join(root, "bin", "goscope");

export const goscope = (...args) => execFileSync(binary, args, { cwd: root, stdio: "pipe", encoding: "utf8" });

export function launch() {
  const executablePath =
    process.env.CHROMIUM ??
    process.env.PATH.split(delimiter)
      .map((dir) => join(dir, "chromium"))
      .find(existsSync);
  assert(executablePath, "chromium is not on the PATH, and CHROMIUM is not set");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}

/** Runs 'goscope view' until the test ends, and returns its address. */
export async function serve(t, ...inputs) {
  const server = spawn(binary, ["view", "-no-browser", ...inputs], { cwd: root, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  t.after(async () => {
    server.kill("SIGINT");
    assert.deepEqual(await exited, [0, null]);
  });
  for await (const line of createInterface({ input: server.stdout })) return line;
  throw new Error("goscope view printed no address");
}

/** Runs a test's steps on a page, and fails on any console error, dialog, or request to somewhere else. */
export async function visit(browser, address, steps) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  const faults = [];
  page.setDefaultTimeout(90_000);
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("pageerror", (error) => faults.push(error.stack));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`) && dialog.dismiss());
  page.on(
    "request",
    (request) =>
      request.url().startsWith(address) ||
      request.url().startsWith("data:") ||
      faults.push(`a request to ${request.url()}`),
  );
  try {
    await page.goto(address);
    await steps(page);
  } finally {
    await page.close();
    assert.deepEqual(faults, []);
  }
}

export const paramOf = (page, name) => new URLSearchParams(new URL(page.url()).hash.split("?")[1]).get(name);

/** Does something, and waits until that has changed a parameter in the URL. */
export async function changing(page, name, action) {
  const before = paramOf(page, name);
  await action();
  await page.waitForFunction(
    ([name, before]) => new URLSearchParams(location.hash.split("?")[1]).get(name) !== before,
    [name, before],
  );
  return paramOf(page, name);
}

export const lengthOf = (stretch) => stretch.split("-").reduce((from, to) => to - from);
