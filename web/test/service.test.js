import assert from "node:assert/strict";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import {
  answerOf,
  cardOf,
  changing,
  fits,
  goscope,
  heading,
  keysOf,
  open,
  paramOf,
  recorded,
  serve,
  tabTo,
  temp,
  visit,
} from "./harness.js";

const recording = join(temp, "service");

before(() => {
  process.env.GOMAXPROCS = "64";
  goscope("run", "-o", recording, "./web/test/testdata/service");
  delete process.env.GOMAXPROCS;
});

const settled = (page) => page.locator(".surface[aria-busy=false]").waitFor();

test("from the endpoints to the line that made the slowest request slow, and on to its span", async (t) => {
  await visit(await serve(t, recording), async (page) => {
    await cardOf(page, "Endpoints")
      .getByRole("row", { name: /^GET \/orders\/\{id\} 40 / })
      .getByRole("link")
      .click();
    await page.locator(".histogram").waitFor();
    await cardOf(page, "Slowest").getByRole("link").first().click();
    await heading(page, /^GET \/orders\/\{id\} took /);
    await page.locator(".waterfall .selected").getByText("http", { exact: true }).waitFor();
    await page.locator(".source .hot").getByText("response, err := http.Get(url)").waitFor();
    await cardOf(page, "Stack").getByText("main.fetchPrice").waitFor();
    await open(page, "the longest time, in the timeline");
    await page
      .getByLabel("Selected span")
      .getByRole("heading", { name: /^(select|network)/ })
      .waitFor();
    await page.locator(".label.selected").waitFor();
  });
});

test("a click on a task's row selects that request, and a link keeps the opened rows", async (t) => {
  const address = await serve(t, recording);
  const [slow] = (await answerOf(address, "report")).tasks.find((task) => task.name === "GET /orders/{id}").slowest;
  const view = `${slow.start_ns - 1e8}-${slow.start_ns + slow.duration_ns}`;
  await visit(address, async (page) => {
    await page.goto(`${address}#/timeline?view=${view}&search=orders`);
    const section = page.getByRole("button", { name: /Task GET \/orders/ });
    await section.click();
    await page
      .getByText(/^task \d+$/)
      .first()
      .waitFor();
    await page.reload();
    await page
      .getByText(/^task \d+$/)
      .first()
      .waitFor();
    await page.locator(".surface").evaluate((surface) => surface.scrollTo(0, 700));
    const label = page.locator(".label").filter({ hasText: `task ${slow.task}` });
    await label.scrollIntoViewIfNeeded();
    await settled(page);
    const [row, canvas] = [await label.boundingBox(), await page.locator(".surface canvas").boundingBox()];
    await page.mouse.click(canvas.x + canvas.width / 2, row.y + row.height / 2);
    await page
      .getByLabel("Selected span")
      .getByRole("link", { name: String(slow.task) })
      .waitFor();
    assert.equal((await page.locator(".label.selected").innerText()).trim(), `task ${slow.task}`);

    // Beside the task, its goroutine serves other requests.
    const selected = await page.locator(".label.selected").boundingBox();
    await changing(page, "span", () => page.mouse.click(canvas.x + 20, selected.y + selected.height / 2));
    assert.equal(paramOf(page, "span"), null);
    for (let steps = 0; steps < 3; steps++) await page.goBack();
    await page.locator(".surface").evaluate((surface) => surface.scrollTo(0, 0));
    await page.getByRole("button", { name: /Task GET \/orders/, expanded: false }).waitFor();
  });
});

test("64 processors each have a track", async (t) => {
  const address = await serve(t, recording);
  await visit(address, async (page) => {
    await page.getByText(/ of 64 busy/).waitFor();
    await open(page, "Timeline");
    await page.getByRole("button", { name: "Processors 64" }).click();
    await page.locator("[data-track=p0]").waitFor();
    await page.locator(".surface").evaluate((surface) => surface.scrollTo(0, 1300));
    await page.locator("[data-track=p63]").waitFor();
    await settled(page);
  });
});

test("busy threads are the program's, and no more than there are", async (t) => {
  const busyIn = async (input) => {
    const address = await serve(t, input);
    await fetch(`${address}api/members?group=main.main&by=id&limit=1`); // waits for the index
    const { index } = await answerOf(address, "timeline");
    const [{ levels }] = await answerOf(address, `rows?from=0&to=${index.duration_ns}&width=4000&ids=goroutines`);
    return {
      threads: index.threads.length,
      busy: levels[0].map((running, x) => running + levels[1][x] + levels[3][x]),
    };
  };
  const collecting = await busyIn(recorded("memlimit"));
  assert(Math.max(...collecting.busy) <= collecting.threads + 0.02);
  const { busy } = await busyIn(recording);
  assert(busy.filter((threads) => threads === 0).length > busy.length / 10, "it mostly sleeps");
});

test("the critical path follows the selected range", async (t) => {
  const address = await serve(t, recording);
  await visit(address, async (page) => {
    const whole = page.waitForRequest(/api\/path\?$/);
    await page.goto(`${address}#/timeline?view=100000000-200000000&path=1`);
    await whole;
    const ranged = page.waitForResponse(/api\/path\?from=100000000&to=200000000$/);
    await settled(page);
    await page.keyboard.press("r");
    await ranged;
    const { stays } = await answerOf(address, "path?from=100000000&to=200000000");
    assert.deepEqual([stays[0].start_ns, stays.at(-1).end_ns], [1e8, 2e8]);
  });
});

test("all of a group's goroutines can be sorted, filtered and paged", async (t) => {
  await visit(await serve(t, recording), async (page) => {
    await open(page, "Goroutines");
    await page.getByLabel("Filter by function").fill("notify");
    await open(page, "main.notify");
    const card = cardOf(page, /^main\.notify /);
    const ids = async (range) => {
      await card.locator("[aria-busy=false]").getByText(range).waitFor();
      return (await card.getByRole("link", { name: /^goroutine/ }).allInnerTexts()).map((text) =>
        Number(text.slice(10)),
      );
    };
    const answered = (name) =>
      Promise.all([page.waitForResponse(/api\/members/), card.getByRole("button", { name }).click()]);
    await ids("1 to 25 of 40");
    await answered(/^id/);
    await answered("Next");
    const last = await ids("26 to 40 of 40");
    assert.deepEqual(
      last,
      last.toSorted((a, b) => b - a),
    );
    await page.reload();
    assert.deepEqual(await ids("26 to 40 of 40"), last);
    await card.getByLabel("Id, last state or function").fill(String(last[0]));
    assert.deepEqual(await ids("1 to 1 of 1"), [last[0]]);
    await card.getByRole("row", { name: /chan send main\.notify/ }).waitFor();
  });
});

test("one search finds each kind of thing, and a cut list says so", async (t) => {
  await visit(await serve(t, recording), async (page) => {
    const search = async (text, link) => {
      await page.locator(".card, .surface").first().waitFor();
      await page.keyboard.press("/");
      await page.keyboard.type(`${text}\n`);
      await page.locator(".page-search").getByRole("link", { name: link, exact: true }).click();
    };
    await search("FETCHPRICE", "main.fetchPrice");
    await heading(page, /^main\.fetchPrice /);
    await search("/sched/latencies:seconds", "/sched/latencies:seconds");
    await heading(page, "/sched/latencies p99:seconds");
    await search("g1", "goroutine 1");
    await page.locator("[data-track=g1]").first().waitFor();
    await search("audit", "audit");
    await page.getByText("(no message)").waitFor();
    await page.getByText("and 20 more").waitFor();
    await search("ledger line 27", "entry ledger line 27");
    await page.getByLabel("Selected span").getByText("the first 20 of 30").waitFor();
  });
});

test("metrics are on the trace's clock, and a damaged file is not called absent", async (t) => {
  const copy = join(temp, "copy");
  cpSync(recording, copy, { recursive: true });
  const metrics = join(copy, "metrics.jsonl");
  const first = JSON.parse(readFileSync(metrics, "utf8").split("\n")[0]);
  // A flight recorder's metrics reach back further than its trace.
  const earlier = { ...first, time: new Date(Date.parse(first.time) - 30_000) };
  writeFileSync(metrics, `${JSON.stringify(earlier)}\n${readFileSync(metrics)}`);
  await visit(await serve(t, copy), async (page) => {
    await open(page, "GC and metrics");
    await page.locator(".multiples").getByText("-30.0s").first().waitFor();
    await page.locator(".multiples rect").first().waitFor();
  });
  writeFileSync(metrics, "not a reading\n");
  await visit(await serve(t, copy), async (page) => {
    await page
      .getByRole("alert")
      .getByText(/metrics\.jsonl/)
      .waitFor();
    await open(page, "GC and metrics");
    await heading(page, "none that can be read");
  });
});

for (const scheme of ["light", "dark"]) {
  test(`every page works by the keys, and fits the window, in ${scheme}`, async (t) => {
    const steps = async (page) => {
      const { follow, go } = keysOf(page);
      assert.equal(await page.evaluate(() => matchMedia("(prefers-color-scheme: dark)").matches), scheme === "dark");
      await go("Tasks and regions", ".histogram");
      await follow(cardOf(page, "Slowest").getByRole("link").first());
      await changing(page, "leg", () => follow(page.locator(".indented a").first()));
      await go("Goroutines", "table");
      await follow(page.getByRole("link", { name: "main.main", exact: true }).first());
      await follow(page.getByRole("link", { name: "goroutine 1", exact: true }));
      await page.getByLabel("Selected span").waitFor();
      for (const key of ["ArrowLeft", "ArrowRight", "ArrowDown"]) {
        const before = await page.getByLabel("Selected span").textContent();
        await changing(page, "span", () => page.keyboard.press(key));
        if (key !== "ArrowDown")
          await page.waitForFunction(
            (old) => ![old, undefined].includes(document.querySelector(".detail")?.textContent),
            before,
          );
      }
      await go("Flame graphs", ".segments");
      await follow(page.getByRole("link", { name: "wall", exact: true }));
      await heading(page, /on and off the CPU/);
      await tabTo(page, page.getByLabel("Flame graph"));
      await page.keyboard.press("ArrowDown");
      await page.locator(".flame .pointed").waitFor();
      assert.equal(await changing(page, "zoom", () => page.keyboard.press("Enter")), paramOf(page, "func"));
      await go("GC and metrics", ".multiples");
      const chart = page.locator(".multiples figure").first();
      const last = await chart.innerText();
      await tabTo(page, chart.getByRole("slider"));
      await page.keyboard.press("ArrowLeft");
      await chart.locator("line").waitFor({ state: "attached" });
      assert.notEqual(await chart.innerText(), last);
      await go("Request", ".trace-id");
      await tabTo(page, page.getByLabel("Search everything"));
      await page.keyboard.type("fetchPrice\n");
      const found = page.locator(".page-search").getByRole("link", { name: "main.fetchPrice", exact: true });
      await found.waitFor();
      await fits(page);
      await changing(page, "func", () => follow(found));
      await go("Overview", ".figures");
    };
    await visit(await serve(t, recording), steps, scheme);
  });
}

test("a link shows what it names or says that it is not there, and Back returns to the place", async (t) => {
  const address = await serve(t, recording);
  await visit(address, async (page) => {
    const main = page.locator("main");
    const endpoint = cardOf(page, "Endpoints").getByRole("link").first();
    await endpoint.waitFor();
    await main.evaluate((main) => {
      main.scrollTo(0, 300);
      main.dispatchEvent(new Event("scroll"));
    });
    await endpoint.click();
    await open(page, "flame graph");
    await open(page, "sync");
    await page.getByRole("link", { name: /^task GET/ }).waitFor();
    await page.evaluate(() => history.go(-3));
    await page.waitForFunction(() => document.querySelector(".page-overview")?.scrollTop > 0);
    await page.goto(`${address}#/tasks?kind=task&name=audit&range=1000-200000000`);
    await heading(page, "There is no audit in this range");
  });
});
