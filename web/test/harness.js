import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

export const root = fileURLToPath(new URL("../..", import.meta.url));
const binary = join(root, "bin", "goscope");

export const goscope = (...args) => execFileSync(binary, args, { cwd: root, stdio: "pipe", encoding: "utf8" });

/** A folder that lasts as long as the file's tests. */
export const temp = mkdtempSync(join(tmpdir(), "goscope-viewer-"));

// Verdicts come from recorded traces, so that a busy machine cannot change them.
export const recorded = (name) => join(root, "internal", "verdict", "testdata", `${name}.trace.gz`);

function find(variable, name) {
  const folders = process.env.PATH.split(delimiter);
  const path = process.env[variable] ?? folders.map((folder) => join(folder, name)).find(existsSync);
  assert(path, `${name} is not on the PATH, and ${variable} is not set`);
  return path;
}

/**
 * Starts the browser that GOSCOPE_BROWSER names. Firefox ESR takes the colour scheme only at its start.
 * Playwright 1.65 and later always ask it for another way, and fail.
 */
function launch(scheme) {
  if (process.env.GOSCOPE_BROWSER !== "firefox")
    return chromium.launch({ executablePath: find("CHROMIUM", "chromium"), args: ["--disable-gpu", "--disable-quic"] });
  return firefox.launch({
    channel: "moz-firefox",
    executablePath: find("FIREFOX", "firefox-esr"),
    firefoxUserPrefs: { "layout.css.prefers-color-scheme.content-override": scheme === "dark" ? 0 : 1 },
  });
}

const browsers = {};

async function newPage(scheme) {
  browsers[scheme] ??= launch(scheme);
  const browser = await browsers[scheme];
  const colorScheme = browser.browserType() === chromium ? scheme : null;
  const media = { colorScheme, reducedMotion: null, forcedColors: null, contrast: null };
  return browser.newPage({ viewport: { width: 1280, height: 720 }, ...media });
}

after(async () => {
  for (const browser of Object.values(browsers)) await (await browser).close();
  rmSync(temp, { recursive: true });
});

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
export async function visit(address, steps, scheme = "light") {
  const page = await newPage(scheme);
  const faults = [];
  page.setDefaultTimeout(Number(process.env.GOSCOPE_WAIT ?? 90_000));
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

export const open = (page, name) => page.getByRole("link", { name, exact: true }).first().click();
export const heading = (page, name) => page.getByRole("heading", { name }).first().waitFor();
export const cardOf = (page, name) => page.locator(".card").filter({ has: page.getByRole("heading", { name }) });
export const answerOf = async (address, path) => (await fetch(`${address}api/${path}`)).json();

/** Presses Tab until something has the focus. */
export async function tabTo(page, target) {
  await target.waitFor();
  for (let presses = 0; !(await target.evaluate((element) => element === document.activeElement)); presses++) {
    assert(presses < 150, `Tab does not reach ${target}`);
    await page.keyboard.press("Tab");
  }
}

/** Checks that a page needs no scrolling sideways. */
export async function fits(page) {
  assert(await page.locator("main").evaluate((main) => main.scrollWidth <= main.clientWidth), page.url());
  assert((await page.locator("header").boundingBox()).height < 50, "the header has one line");
}

/** Ways to follow a link, and to go to a page of the menu, with no mouse. */
export function keysOf(page) {
  const follow = async (target) => {
    await tabTo(page, target);
    await page.keyboard.press("Enter");
  };
  const go = async (name, shows) => {
    await page.locator(".brand").focus();
    await follow(page.locator("header").getByRole("link", { name, exact: true }));
    await page.locator(shows).first().waitFor();
    await fits(page);
  };
  return { follow, go };
}

/** Playwright's own goBack misses a change of fragment in a file that Firefox shows. */
export async function back(page) {
  const before = page.url();
  await page.evaluate(() => history.back());
  await page.waitForFunction((before) => location.href !== before, before);
}
