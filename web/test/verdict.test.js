import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { pathToFileURL } from "node:url";
import { back, goscope, heading, open, paramOf, recorded, serve, temp, visit } from "./harness.js";

const slowdep = recorded("slowdep");

const place = (func) => ({ func, file: "/src/x.go", line: 7 });
const fact = (card, label) => card.locator(`dt:text-is("${label}") + dd`);

/** Visits the stored trace with other findings in its report. Each needs only the fields that matter. */
async function visitWith(t, findings, steps) {
  const address = await serve(t, slowdep);
  const report = await (await fetch(`${address}api/report`)).json();
  const usual = { id: "stall", severity: "high", summary: "", advice: "", command: "goscope report" };
  const span = { from_ns: 0, to_ns: report.trace.duration_ns };
  const json = { ...report, findings: findings.map((finding) => ({ ...usual, ...span, ...finding })) };
  await visit(address, async (page) => {
    await page.route(/api\/report\?$/, (route) => route.fulfill({ json }));
    await page.reload();
    await page.getByLabel("Answer").waitFor();
    await steps(page, async (rank) => {
      await page.goto(`${address}#/overview`);
      return page.getByRole("article").nth(rank);
    });
  });
}

test("the overview opens with the answer, live and saved, and its places lead to their evidence", async (t) => {
  const saved = join(temp, "saved.html");
  goscope("report", "-html", saved, slowdep);
  const { answer } = JSON.parse(goscope("report", "-json", slowdep));
  for (const address of [await serve(t, slowdep), pathToFileURL(saved).href]) {
    await visit(address, async (page) => {
      const first = page.locator(".card").first();
      await first.getByText(answer.summary).waitFor();
      const row = first.getByRole("row", { name: /^running main\.compute main\.go:\d+ \S+s \d\d%$/ });
      await row.getByRole("link").click();
      await heading(page, /on the CPU/);
      await heading(page, /^main\.compute /);

      await back(page);
      const wait = page.getByRole("article").filter({ hasText: "network-wait" });
      await fact(wait, "Via").getByRole("link").click();
      await heading(page, /^http\.\(\*Client\)\.Get /);
      for (const label of ["Task", "See"]) {
        await back(page);
        await fact(wait, label).getByRole("link").click();
        await heading(page, /^Latency of checkout/);
        assert.equal(paramOf(page, "name"), "checkout");
      }
    });
  }
});

test("without findings there is still an answer", async (t) => {
  await visitWith(t, [], async (page) => {
    await page.getByText("No findings").waitFor();
    assert.match(await page.getByLabel("Answer").innerText(), /240 tasks took/);
  });
});

test("one id shows at each of its places, with tidy names and exact links", async (t) => {
  const names = [
    ["github.com/a/jsonschema/v5.(*Schema).validate", "jsonschema.(*Schema).validate"],
    ["gopkg.in/yaml%2ev3.Unmarshal", "yaml.Unmarshal"],
    ["github.com/a/nats%2ego.Connect", "nats.go.Connect"],
    ["k8s.io/api/core/v1.(*Pod).Size", "v1.(*Pod).Size"],
    ["github.com/a/lru/v2.New[github.com/b/v3.Key]", "lru.New[github.com/b/v3.Key]"],
  ];
  const hotspot = { id: "cpu-hotspot", cost_kind: "wall", cost_ns: 2e9, culprit: place("main.compute") };
  const findings = names.map(([symbol]) => ({ ...hotspot, inside: place(symbol) }));
  findings.push({ ...hotspot, cost_kind: "latency" }, { ...hotspot, id: "slow-disk" });
  await visitWith(t, findings, async (page, card) => {
    assert.deepEqual(await page.locator("article h2 small").allInnerTexts(), [
      ...names.map(() => "costs at most 2.00s"),
      "adds at most 2.00s of latency",
      "costs about 2.00s",
    ]);
    assert.equal(await fact(page, "Inside").count(), names.length);
    for (const [rank, [symbol, shown]] of names.entries()) {
      const link = fact(await card(rank), "Inside").getByRole("link");
      assert.equal(await link.innerText(), shown);
      await link.click();
      await heading(page, /on the CPU/);
      assert.equal(paramOf(page, "func"), symbol);
    }
  });
});

test("a finding leads to a span of its own kind and place", async (t) => {
  const cases = [
    ["cpu-hotspot", "main.compute", /^running/],
    ["slow-disk", "net/http.(*persistConn).writeLoop", /syscall/],
    ["pool-exhausted", "net/http.(*persistConn).writeLoop", /^select/],
    ["repeated-calls", "main.fetchPrice", /^select/],
    ["connection-churn", "net/http.(*Transport).roundTrip", /^select/],
  ];
  const findings = cases.map(([id, func]) => ({ id, culprit: place(func) }));
  findings.push({ id: "cpu-hotspot", culprit: place("main.inNoSpan") });
  await visitWith(t, findings, async (page, card) => {
    const detail = page.getByLabel("Selected span");
    for (const [rank, [id, func, state]] of cases.entries()) {
      await (await card(rank)).getByText("Show in the timeline").click();
      assert.match(await detail.getByRole("heading").first().innerText(), state, id);
      assert((await detail.locator(`[title^="${func}"]`).count()) > 0, id);
    }
    // Another's span would mislead.
    await (await card(cases.length)).getByText("Show in the timeline").click();
    await page.getByText("No single span shows this").waitFor();
    assert.equal(paramOf(page, "span"), null);
  });
});

test("a command leads to the page that shows what it prints", async (t) => {
  const group = "net/http.(*persistConn).readLoop";
  const cases = [
    ["profile -type cpu -peek '^main\\.compute$'", "flame", { type: "cpu", func: "main.compute" }],
    [`profile -type wall -group '${group}'`, "flame", { type: "wall", group }],
    ["profile -type wall -from 6.707ms -to 900.000ms", "flame", { range: "6707000-900000000" }],
    ["profile -type syscall", "flame", { type: "syscall" }],
    [`report -group '${group}' -sort blocked`, "goroutines", { group }],
    ["report -region 'Bob'\\''s -task x'", "tasks", { kind: "region", name: "Bob's -task x" }],
    ["report -show gc,memory", "gc", {}],
  ];
  const culprit = place("main.compute");
  const findings = cases.map(([args]) => ({ culprit, command: `goscope ${args} 'my trace'` }));
  await visitWith(t, findings, async (page, card) => {
    for (const [rank, [args, name, params]] of cases.entries()) {
      const see = fact(await card(rank), "See");
      await see.getByRole("link").click();
      await page.locator(`.page-${name} :is(.card, .empty h2)`).first().waitFor();
      for (const [key, value] of Object.entries(params)) assert.equal(paramOf(page, key), value, args);
    }
  });
});

test("the link of each stored finding selects a span of its culprit", async (t) => {
  for (const name of ["hotlock", "pipeline", "shutdown", "deadlock", "forcedgc"]) {
    const [{ id, culprit }] = JSON.parse(goscope("report", "-json", recorded(name))).findings;
    await visit(await serve(t, recorded(name)), async (page) => {
      await open(page, "Show in the timeline");
      const detail = page.getByLabel("Selected span");
      const own = detail.locator("div").filter({ hasText: /^(Stack|At its|CPU samples)/ });
      await own.locator(`[title^="${culprit.func}"]`).first().waitFor();
      if (id !== "lock-contention") return;
      // It holds the lock, and does not wait for it.
      assert.match(await detail.getByRole("heading").first().innerText(), /^running/);
      assert.equal(await fact(detail, "Woke").count(), 1);
    });
  }
});
