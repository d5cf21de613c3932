import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { changing, goscope, lengthOf, open, paramOf, recorded, serve, temp, visit } from "./harness.js";

const canvasOf = (page) => page.locator(".surface canvas");

/** Counts the pixels in the colour of a state. */
const painted = (page, state) =>
  canvasOf(page).evaluate((canvas, state) => {
    const color = Number.parseInt(getComputedStyle(canvas).getPropertyValue(`--${state}`).trim().slice(1), 16);
    const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && ((red << 16) | (data[i + 1] << 8) | data[i + 2]) === color).length;
  }, state);

test("from a finding to its span, along an arrow, into a range, and back by a link", async (t) => {
  await visit(await serve(t, recorded("slowdep")), async (page) => {
    await page.getByRole("heading", { name: /network-wait/ }).waitFor();
    await open(page, "Show in the timeline");
    const detail = page.getByLabel("Selected span");
    await detail.getByRole("heading", { name: /^select for 1\d\dms$/ }).waitFor();
    await detail.getByText("main.fetchPrice").waitFor();

    const wide = paramOf(page, "view");
    const near = await changing(page, "view", () => page.keyboard.press("w"));
    assert(Math.abs(lengthOf(near) / lengthOf(wide) - 0.8) < 0.001);
    assert.equal(await changing(page, "view", () => page.goBack()), wide);

    await detail.getByRole("button", { name: /^goroutine/ }).click();
    await detail.getByRole("link", { name: /readLoop/ }).waitFor();
    await detail.getByRole("heading", { name: /^running/ }).waitFor();

    const box = await canvasOf(page).boundingBox();
    const range = await changing(page, "range", async () => {
      await page.mouse.move(box.x + box.width / 4, box.y + 10);
      await page.mouse.down();
      await page.mouse.move(box.x + box.width / 2, box.y + 10, { steps: 3 });
      await page.mouse.up();
    });
    assert(Math.abs(lengthOf(range) / lengthOf(wide) - 0.25) < 0.01);

    const [link, shown] = [page.url(), await detail.innerText()];
    await page.reload();
    await page.getByLabel("Selected range").waitFor();
    assert.equal(await detail.innerText(), shown);
    assert.equal(page.url(), link);
    await page.keyboard.press("?");
    await page.getByText("zoom in and out at the pointer").waitFor();

    await open(page, "Overview");
    await page
      .locator(".figures")
      .getByText(`${(lengthOf(range) / 1e6).toPrecision(3)}ms`)
      .waitFor();
  });
});

test("a finding that is not on the critical path leads to its victim", async (t) => {
  await visit(await serve(t, recorded("starved")), async (page) => {
    await open(page, "Show in the timeline");
    const detail = page.getByLabel("Selected span");
    await detail.getByRole("heading", { name: /^runnable for \d{3}ms$/ }).waitFor();
    await detail.getByText("main.heartbeat").waitFor();
    await page.locator(".label.selected").getByText("main.main.func1").waitFor();
  });
});

test("panning goes on, over the old tiles, while the server is slow", async (t) => {
  const address = await serve(t, recorded("hotlock"));
  await visit(address, async (page) => {
    const loaded = page.waitForResponse(/api\/rows.*p0/);
    await page.goto(`${address}#/timeline?view=400000000-500000000`);
    await loaded;
    await page.locator('.surface[aria-busy="false"]').waitFor();
    const held = [];
    await page.route(/api\/rows/, (route) => held.push(route));
    const view = await changing(page, "view", () =>
      page.evaluate(() => [..."ddddd"].map((key) => dispatchEvent(new KeyboardEvent("keydown", { key })))),
    );
    assert.equal(view, "440000000-540000000");
    assert((await painted(page, "running")) > 1000);
    assert.equal(held.length, 1);
  });
});

test("the timeline shows a part while the trace is indexed", async (t) => {
  const address = await serve(t, recorded("hotlock"));
  await visit(address, async (page) => {
    let isReady = false;
    await page.route(/api\/timeline/, async (route) => {
      const answer = await (await route.fetch()).json();
      await page.waitForTimeout(100);
      await route.fulfill({ json: isReady || !answer.index ? answer : { done: 0.25, part: answer.index } });
    });
    const loaded = page.waitForResponse(/api\/rows.*p0/);
    await page.goto(`${address}#/timeline?view=400000000-500000000`);
    await loaded;
    await page.locator('.surface[aria-busy="false"]').waitFor();
    assert.match(await page.locator(".indexing").textContent(), /Indexing the trace: 25/);
    assert((await painted(page, "running")) > 1000);
    isReady = true;
    await page.locator(".indexing").waitFor({ state: "detached" });
    await page.locator(".surface").waitFor();
  });
});

test("each event of perf's text has a flame graph", async (t) => {
  const file = join(temp, "perf.txt");
  const sample = (event, leaf) => `app 7/7 1.0: 1000 ${event}:\n\t${leaf}\n\t4b1300 main.load (/srv/app)\n\n`;
  writeFileSync(
    file,
    sample("cpu-clock", "ffffffff817d0bb7 read_zero ([kernel.kallsyms])") +
      sample("page-faults", "4b1244 memset (/lib/libc.so.6)"),
  );
  await visit(await serve(t, file), async (page) => {
    await open(page, "Flame graphs");
    await page.getByRole("link", { name: "read_zero_[k]" }).first().waitFor();
    await open(page, "perf:page-faults");
    await page.getByRole("link", { name: "memset" }).first().waitFor();
  });
});

test("from a function's slowest call to the flame chart under its goroutine", async (t) => {
  const recording = join(temp, "calls");
  goscope("run", "-o", recording, "-calls", "main", "-C", "internal/capture/testdata/calls", ".", "times");
  await visit(await serve(t, recording), async (page) => {
    await open(page, "Calls");
    const cells = page.getByRole("row", { name: /^main\.sleeps/ }).getByRole("cell");
    assert.equal(await cells.nth(1).innerText(), "11");
    const slowest = await cells.nth(6).innerText();
    await changing(page, "mark", () => cells.nth(6).getByRole("link").click());
    await page.waitForFunction(() => !location.hash.includes("like="));

    const [row, box] = [
      await page.locator("[data-track=c1]").first().boundingBox(),
      await canvasOf(page).boundingBox(),
    ];
    await page.locator(".surface[aria-busy=false]").waitFor();
    for (const [level, name] of ["main.main", "main.times", "main.request", "main.sleeps"].entries()) {
      await page.mouse.move(box.x + box.width / 2, row.y + 14 * level + 7);
      await page.locator(".tip").getByText(name).waitFor();
    }
    assert(
      Math.abs(
        Number.parseFloat((await page.locator(".tip").innerText()).split("\n")[1]) - Number.parseFloat(slowest),
      ) <= 1,
    );
    // The trace has the goroutine asleep at that point, so both are on one clock.
    await page.mouse.down();
    await page.mouse.up();
    await page
      .getByLabel("Selected span")
      .getByRole("heading", { name: /^sleep for \d\d\dms$/ })
      .waitFor();

    await open(page, "Calls");
    await open(page, "main.sleeps");
    await page.getByRole("heading", { name: /^main\.sleeps .* in all/ }).waitFor();
  });
});

test("every page of a new recording, live and saved, keeps names as text", async (t) => {
  const [recording, saved, markup] = [
    join(temp, "markup"),
    join(temp, "saved.html"),
    "</script><!--<img src=x onerror=alert(1)>",
  ];
  goscope("run", "-o", recording, "./web/test/testdata/markup");
  goscope("report", "-html", saved, recording);
  for (const address of [await serve(t, recording), pathToFileURL(saved).href]) {
    await visit(address, async (page) => {
      await page.getByRole("heading", { name: /Critical path/ }).waitFor();
      await open(page, "Tasks and regions");
      await page.getByRole("heading", { name: `Latency of ${markup}` }).waitFor();
      await open(page, "Goroutines");
      await open(page, "main.main");
      await page.getByText("goroutine 1", { exact: true }).waitFor();
      await open(page, "GC and metrics");
      await page.getByRole("heading", { name: "/gc/heap/allocs:bytes" }).waitFor();
      await open(page, "Flame graphs");
      await open(page, "wall");
      await page.getByLabel("Search functions").fill("sleep");
      await page.getByText(/% matches/).waitFor();
      await page.getByLabel("call graph").check();
      await page.getByLabel("Call graph", { exact: true }).getByText("time.Sleep").waitFor();
      if (address.startsWith("http")) {
        await page.getByLabel("Call graph", { exact: true }).getByText("main.main", { exact: true }).click();
        await page.getByText("for range 3 {").waitFor();
        await open(page, "Tasks and regions");
        await page.locator(".histogram a[href]").first().click();
        await page.getByRole("heading", { name: /^From .* to below .* \d tasks?$/ }).waitFor();
        await open(page, "Timeline");
        await page.getByRole("button", { name: `Task ${markup}` }).click();
        await page.getByText("task 3", { exact: true }).waitFor();
      }
      assert.equal(await page.locator("img").count(), 0);
    });
  }
});

test("two recordings give a differential flame graph", async (t) => {
  await visit(await serve(t, recorded("pipeline"), recorded("pipeline-fixed")), async (page) => {
    await open(page, "Flame graphs");
    await open(page, "wall");
    await page.getByText(/against .*pipeline\.trace\.gz, in totals/).waitFor();
    await page.getByRole("row", { name: /^runtime\.chansend1 1\.\d\ds .* -1\.\d\ds$/ }).waitFor();
    await page.getByLabel("Search functions").fill("chansend(");
    await page.getByText("is no regular expression").waitFor();
    await page.getByLabel("Search functions").fill("chansend");
    await page.getByText(/1\.\d\ds → 0 matches/).waitFor();
    await open(page, "runtime.chansend1");
    await page.getByRole("heading", { name: /^runtime\.chansend1 1\.\d\ds → 0 itself/ }).waitFor();
    await page.getByRole("row", { name: /^main\.read 1\.\d\ds → 0$/ }).waitFor();
    await page.getByLabel("call graph").check();
    await page
      .locator(".diagram [aria-current]")
      .getByText(/^1\.\d\ds → 0 itself/)
      .waitFor();
    await page.getByRole("checkbox", { name: "call graph" }).uncheck();
    assert.equal(
      await changing(page, "zoom", () => page.locator(".flame canvas").click({ position: { x: 5, y: 28 } })),
      "sync.(*WaitGroup).Go.func1",
    );
  });
});

test("a dump opens, and the other pages say what they lack", async (t) => {
  const dump = join(temp, "dump.txt");
  writeFileSync(
    dump,
    "fatal error: all goroutines are asleep - deadlock!\n\n" +
      "goroutine 1 [chan send]:\nmain.main()\n\t/app/main.go:5 +0x1e\n",
  );
  await visit(await serve(t, dump), async (page) => {
    await page.getByRole("heading", { name: /deadlock/ }).waitFor();
    for (const [name, words] of [
      ["Goroutines", "chan send"],
      ["Timeline", "needs an execution trace"],
      ["Flame graphs", "1 goroutines at the end"],
      ["GC and metrics", "needs runtime metrics"],
    ]) {
      await open(page, name);
      await page.getByText(words).waitFor();
    }
  });
});
