import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { createInterface } from "node:readline";
import { before, test } from "node:test";
import { changing, goscope, paramOf, root, serve, temp, visit } from "./harness.js";

const recordings = join(temp, "recordings");
let id;

/** Runs one of the bridge's example services for as long as a function takes, and gives that its address. */
async function withService(name, args, use) {
  const service = spawn(join(temp, name), ["-http", "localhost:0", "-o", recordings, ...args], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  const exited = once(service, "exit");
  try {
    for await (const address of createInterface({ input: service.stdout })) return await use(address);
    throw new Error(`${name} printed no address`);
  } finally {
    service.kill("SIGINT");
    await exited;
  }
}

before(async () => {
  execFileSync("go", ["build", "-o", temp, "./frontend", "./stock"], { cwd: join(root, "otelbridge", "example") });
  const checkout = async (frontend) => (await fetch(`${frontend}/checkout`)).text();
  const answer = await withService("stock", [], (stock) => withService("frontend", ["-stock", stock], checkout));
  id = answer.trim().split(" ").at(-1);
});

test("from a pasted trace id to the wait in another service's timeline, and back", async (t) => {
  const { request } = JSON.parse(goscope("report", "-json", "-trace-id", id, recordings));
  const ticket = request.spans.at(-1);
  const stock = request.recordings[ticket.recording];
  await visit(await serve(t, recordings), async (page) => {
    const paste = async (text) => {
      await page.getByLabel("Trace id").fill(text);
      return changing(page, "trace", () => page.keyboard.press("Enter"));
    };
    await page.getByRole("link", { name: "Request", exact: true }).click();
    await page.getByRole("link", { name: id }).waitFor();

    await paste("<img src=x onerror=alert(1)>");
    await page.getByText(/<img src=x.* is not a trace id/).waitFor();
    await paste("abc123");
    await page.getByText("no span has the trace id abc123, among 4 spans").waitFor();
    const traceparent = `00-${id}-00f067aa0ba902b7-01`;
    assert.equal(await paste(` ${traceparent} `), traceparent);
    await page.reload();
    await page.getByRole("heading", { name: `Request ${id}` }).waitFor();
    assert.equal(await page.getByLabel("Trace id").inputValue(), traceparent);
    assert.deepEqual(await page.locator(".waterfall .name a").allInnerTexts(), [
      "GET /checkout",
      "GET",
      "GET /reserve",
      "sign ticket",
    ]);

    const waits = await page
      .locator(".waterfall .fill-runnable")
      .evaluateAll((all) => all.map((step) => Number.parseFloat(step.style.width)));
    const drawn = waits.reduce((sum, width) => sum + width) / 100;
    const { runnable, preempted = 0 } = request.critical_path.states_ns;
    assert(Math.abs(drawn - (runnable + preempted) / request.duration_ns) < 0.001);

    await changing(page, "mark", () => page.getByRole("link", { name: "sign ticket" }).click());
    const start = ticket.start_ns - stock.start_ns;
    assert.equal(paramOf(page, "mark"), `${start}-${start + ticket.duration_ns}`);
    assert.equal(paramOf(page, "rec"), basename(stock.path));
    await page.getByText(`goroutine ${ticket.goroutine}`).first().waitFor();
    await page.goBack();
    await page.getByRole("heading", { name: `Request ${id}` }).waitFor();

    // A step opens its own span, on whichever goroutine that is.
    const longest = request.critical_path.longest_steps.filter((s) => s.file).sort((a, b) => b.time_ns - a.time_ns)[0];
    const link = page.locator(`.track a[href*="${longest.start_ns - stock.start_ns}-"]`).first();
    await link.evaluate((step) => step.click());
    await page.getByLabel("Selected span").locator(`[title^="${longest.func}"]`).first().waitFor();

    await page.getByLabel("Search everything").fill(`traceparent: ${traceparent}`);
    await page.keyboard.press("Enter");
    await page.getByRole("link", { name: `trace ${id}` }).click();
    await page.getByRole("heading", { name: `Request ${id}` }).waitFor();
  });
});

test("a service that was not recorded is missed aloud", async (t) => {
  const frontend = readdirSync(recordings).find((name) => name.endsWith("frontend"));
  await visit(await serve(t, join(recordings, frontend)), async (page) => {
    await page.getByRole("link", { name: "Tasks and regions" }).click();
    await page.getByRole("link", { name: id }).click();
    await page.getByLabel("Warnings").getByText("the other end of a call is in no recording").waitFor();
    await page.getByText(/^waits .* for something in no recording$/).waitFor();
  });
});

test("links name a recording, and the logo stays with it", async (t) => {
  const [first, second] = readdirSync(recordings);
  await visit(await serve(t, recordings), async (page) => {
    await page.locator(".figures").waitFor();
    assert.equal(paramOf(page, "rec"), first);
    await changing(page, "rec", () => page.getByLabel("Recording", { exact: true }).selectOption(second));
    await page.getByRole("link", { name: "Goroutines", exact: true }).click();
    await page.getByRole("link", { name: "goscope", exact: true }).click();
    await page.locator(".figures").waitFor();
    assert.equal(paramOf(page, "rec"), second);
  });
});
