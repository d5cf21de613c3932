import assert from "node:assert/strict";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { cardOf, changing, fits, goscope, heading, keysOf, open, paramOf, serve, temp, visit } from "./harness.js";

function saved(name, text) {
  writeFileSync(join(temp, name), text);
  return join(temp, name);
}

const frames = (...calls) => calls.map(([func, line]) => `${func}\n\t/app/main.go:${line} +0x1e\n`).join("");
const goroutine = (id, state, stack) =>
  `goroutine ${id} [${state}]:\n${stack}created by main.start in goroutine 1\n\t/app/main.go:9 +0x1e\n\n`;
const locking = (address) =>
  frames([`internal/sync.(*Mutex).lockSlow(${address})`, 1], [`sync.(*Mutex).Lock(${address})`, 2]);

test("a dump shows who waits for whom, and each goroutine's wait and creator", async (t) => {
  const [stock, orders] = ["0xc000010000", "0xc000020000"];
  const reserve = locking(stock) + frames([`main.(*Stock).take(${stock})`, 20], [`main.(*Orders).add(${orders})`, 30]);
  const refund = locking(orders) + frames([`main.(*Orders).undo(${orders})`, 40], [`main.(*Stock).put(${stock})`, 50]);
  const deep = `${frames(["main.walk()", 60])}...120 frames elided...\n${frames(["main.walk()", 61])}`;
  const dump =
    goroutine(7, "sync.Mutex.Lock, 12 minutes", reserve) +
    goroutine(8, "sync.Mutex.Lock, 12 minutes", refund) +
    goroutine(20, "chan receive, 3 minutes", deep) +
    goroutine(21, "chan receive, 45 minutes", deep) +
    [30, 31, 32].map((id) => goroutine(id, "select", frames(["main.idle()", 70]))).join("");
  await visit(await serve(t, saved("dump.txt", dump)), async (page) => {
    const hang = page.getByLabel("Who waits for whom");
    await hang.getByText(/^goroutine 8 in main\.\(\*Orders\)\.undo/).waitFor();
    assert.equal(await hang.locator("polyline").count(), 2);
    await fits(page);
    const { follow } = keysOf(page);
    await follow(hang.locator("a", { hasText: /^goroutine 7 in/ }));
    await cardOf(page, /^Stack of/)
      .getByText("main.(*Orders).add")
      .waitFor();

    await fits(page);
    await follow(page.getByRole("button", { name: "longest wait" }));
    const first = cardOf(page, /^Stacks/)
      .getByRole("row")
      .nth(1);
    await first.getByText("45 minutes").waitFor();
    await first.getByText("main.start").waitFor();
    await first.getByRole("link").click();
    await page.reload();
    await page.getByText("Go left frames out").waitFor();
    await page.getByRole("row", { name: "20 3 minutes 1" }).waitFor();
    await page.getByRole("row", { name: "21 45 minutes 1" }).waitFor();
  });
});

test("a leak profile opens", async (t) => {
  const profile = "goroutineleak profile: total 3\n3 @ 0x1 0x2\n#\t0x2\tmain.notify+0x1c\t/app/main.go:5\n\n";
  await visit(await serve(t, saved("leak.txt", profile)), async (page) => {
    await open(page, "Goroutines");
    await cardOf(page, "Leaked 3 goroutines").getByRole("link", { name: "main.notify" }).waitFor();
    await open(page, "Flame graphs");
    await heading(page, "3 goroutines that can never wake");
  });
});

test("a function's figures count every stack, also under a focus, an ignore and a pattern", async (t) => {
  const sample = (...calls) =>
    `app 7/7 1.0: 1000000 cpu-clock:\n${calls.map((c) => `\t4b1300 ${c} (/srv/app)\n`).join("")}\n`;
  const many = Array.from({ length: 25_000 }, (_, i) => sample(`main.leaf${i}`, "main.(*T).spread", "main.main"));
  const nameless =
    "app 7/7 1.0: 5000000000 cpu-clock:\n\t7f00 [unknown] (/lib/libz.so)\n\t4b1300 main.main (/srv/app)\n\n";
  await visit(await serve(t, saved("perf.txt", many.join("") + nameless)), async (page) => {
    await open(page, "Flame graphs");
    const row = (name) => cardOf(page, "Functions").getByRole("row", { name }).waitFor();
    await row(/^\[unknown in libz.so\] 5.00s/);
    await page.getByLabel("Search functions").fill("^main\\.(main|.*spread)$");
    await row("main.(*T).spread 0 25.0s 83%");
    await row("main.main 0 30.0s 100%");
    await page.getByLabel("Focus: only stacks with").fill("(*T).spread");
    await row("main.main 0 25.0s 100%");
    await page.getByLabel("Ignore: no stacks with").fill("leaf\\d{2,}");
    await row("main.main 0 10.0ms 100%");
    await changing(page, "ignore", () => page.goBack());
    assert.equal(paramOf(page, "focus"), "(*T).spread");
  });
});

test("a flame graph has a choice of measure, and tells whose code each frame is", async (t) => {
  const stack = [
    "strings.Repeat+0x1\t/usr/local/go/src/strings/strings.go:1",
    "github.com/a/lib.Grow+0x1\t/go/pkg/mod/github.com/a/lib@v1.0.0/lib.go:2",
    "main.main+0x1\t/app/main.go:3",
  ];
  const lines = stack.map((frame, i) => `#\t0x${i + 1}\t${frame}\n`).join("");
  const profile = `heap profile: 7: 7000 [9: 9000] @ heap/2\n7: 7000 [9: 9000] @ 0x2 0x3 0x4\n${lines}\n`;
  await visit(await serve(t, saved("heap.txt", profile)), async (page) => {
    await open(page, "Flame graphs");
    await open(page, "heap");
    await heading(page, /^7\.00 kB in use/);
    await page.getByLabel("Measure").selectOption("alloc_objects");
    await heading(page, /^9 alloc_objects/);
    await page.getByLabel("call graph").check();
    for (const [kind, name] of [
      ["own", "main.main"],
      ["dependency", "lib.Grow"],
      ["go", "strings.Repeat"],
    ])
      await page.locator(`.diagram a:has(rect.${kind})`).getByText(name).waitFor();
    await page.locator(".diagram").getByText("lib.Grow").click();
    await page.locator(".diagram [aria-current]").getByText("lib.Grow").waitFor();
  });
});

test("tests are a timeline under their names", async (t) => {
  const recording = join(temp, "suite");
  goscope("test", "-o", recording, "./web/test/testdata/suite");
  await visit(await serve(t, recording), async (page) => {
    const { follow, go } = keysOf(page);
    await go("Tests", ".waterfall");
    await heading(page, "4 tests");
    const names = await page.locator("td.name").allInnerTexts();
    assert.deepEqual(names, ["TestAlone", "TestTogether", "TestTogether/left", "TestTogether/right"]);
    const barOf = (name) => page.getByRole("row", { name }).locator(".track a").last();
    const [alone, left] = [await barOf("TestAlone").boundingBox(), await barOf("TestTogether/left").boundingBox()];
    assert(alone.x + alone.width <= left.x + 1 && left.width > 10);
    await follow(page.getByRole("link", { name: "TestAlone", exact: true }));
    await heading(page, /TestAlone/);
    await go("Tests", ".waterfall");
    await barOf("TestAlone").click();
    await page.locator(".source .hot").getByText("time.Sleep(200").waitFor();
  });
});

test("calls that never returned are counted", async (t) => {
  const recording = join(temp, "calls");
  goscope("run", "-o", recording, "-calls", "main", "./web/test/testdata/service");
  await visit(await serve(t, recording), async (page) => {
    const { follow, go } = keysOf(page);
    await go("Calls", ".page-calls table");
    await page.getByRole("button", { name: "never returned" }).waitFor();
    await page.getByRole("row", { name: /^main\.notify \S+ 40 40 / }).waitFor();
    await changing(page, "func", () => follow(page.getByRole("link", { name: "main.notify", exact: true })));
  });
});
