/** What a hurried hand does: double clicks, a stray Esc, a reload at the wrong moment. */
import { renameSync } from "node:fs";
import { join } from "node:path";
import {
  approval,
  ask,
  button,
  choose,
  composer,
  expect,
  link,
  messages,
  openSettings,
  pane,
  refusalNote,
  send,
  sidebar,
  signIn,
  test,
  typeInto,
} from "../support/fixtures";
import { call, gate, refuse, say, together } from "../support/model";

const shell = (command) => call("shell", { command });

test("a double click approves one call, and a command cannot hide its end", async ({ page, serve, model }) => {
  const server = await signIn(page, await serve({ config: 'sandbox = "none"' }));
  server.plant({ "keep.txt": "kept" });
  model.script(together(shell("touch a.txt"), shell(`touch b.txt${"\n".repeat(30)}rm keep.txt`)), say("Done."));
  await send(page, "Go");
  await button(page, "Allow once").click();
  await expect(approval(page).locator("pre")).toHaveText("touch b.txt\n\nrm keep.txt", { useInnerText: true });
  await button(page, "Allow once").dispatchEvent("click", { detail: 2 });

  await page.setViewportSize({ width: 640, height: 360 });
  await expect(button(page, "Don't allow")).toBeInViewport({ ratio: 1 });
  await choose(page, button(page, "More"), "Refuse with a note");
  await expect(refusalNote(page)).toBeFocused();
  await page.keyboard.press("Escape");
  await button(page, "Don't allow").click();
  await expect(messages(page)).toContainText("Done.");
  expect([server.read("a.txt"), server.read("keep.txt")]).toEqual(["", "kept"]);
});

test("a message does not overtake the rights that were just picked", async ({ page, server, model }) => {
  model.script(say("One."), say("Two."));
  await ask(page, "Hello", "One.");
  const slow = gate();
  await page.route(`${server.url}/**/config`, (route) => slow.then(() => route.continue()));
  await choose(page, button(page, /^Permissions/), "Look only");
  await composer(page).fill("Again");
  await composer(page).press("Enter");
  await server.api("GET /conversations");
  slow.open();
  await expect(messages(page)).toContainText("Two.");
  expect([model.requests.length, model.heard.includes("read-only")]).toEqual([2, true]);
});

test("a slow reply to one approval leaves the focus in the next", async ({ page, serve, model }) => {
  await signIn(page, await serve({ config: 'sandbox = "none"' }));
  model.script(shell("touch a.txt"), shell("mkdir b"), say("Done."));
  const slow = gate();
  await page.route("**/requests/*", async (route) => {
    const response = await route.fetch();
    await slow.then(() => route.fulfill({ response }));
  });
  await send(page, "Go");
  await button(page, "Allow once").click();
  await expect(approval(page)).toContainText("mkdir b");
  await choose(page, button(page, "More"), "Refuse with a note");
  await typeInto(refusalNote(page), "Not ");
  const replied = page.waitForResponse("**/requests/*");
  slow.open();
  await (await replied).finished();
  await page.keyboard.type("that one", { delay: 20 });
  await page.keyboard.press("Enter");
  await expect(messages(page)).toContainText("Done.");
  expect(model.heard).toContain("They say: Not that one");
  await expect(composer(page)).toBeFocused();
});

test("Esc on the pane, and picking what is already picked, leave a reply running", async ({ page, server, model }) => {
  const held = gate();
  model.script(say("One, ", held, "two."));
  await send(page, "Count");
  await expect(messages(page)).toContainText("One,");
  await button(page, "Changes").click();
  await expect(pane(page)).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(pane(page)).toBeHidden();
  await expect(composer(page)).toBeFocused();
  await choose(page, button(page, /^Permissions/), "Work in this folder");
  await server.api("GET /conversations");
  held.open();
  await expect(messages(page)).toContainText("One, two.");
  expect([model.requests.length, model.hangUps]).toEqual([1, 0]);
});

test.describe(() => {
  test.beforeEach(({ server }) => server);

  test("the old answer is still there after a retry that fails", async ({ page, model }) => {
    model.script(say("The good one."), refuse(400, "No"));
    await ask(page, "Hello", "The good one.");
    await button(page, "Answer again").click();
    await expect(page.getByRole("alert")).toContainText("turned this request down");
    await button(page, "Earlier version").click();
    await expect(messages(page)).toContainText("The good one.");
  });

  test("a reload keeps a draft temporary, and a half-given answer", async ({ page, server, model }) => {
    await button(page, "Temporary").click();
    await composer(page).fill("Private");
    await page.reload();
    await expect(button(page, "Temporary")).toHaveAttribute("aria-pressed", "true");
    model.script(
      call("ask", { question: "Which?", options: ["A", "B"] }),
      call("ask", { question: "Why?" }),
      say("Noted."),
    );
    await composer(page).press("Enter");
    await page.getByLabel("Something else").fill("Neither");
    await page.reload();
    await button(page, "Answer").click();
    await expect(page.getByRole("heading", { name: "Why?" })).toBeVisible();
    await ask(page, "Typed below", "Noted.");
    expect(model.heard).toMatch(/answer: Neither.*answer: Typed below/);
    expect(await server.api("GET /conversations")).toEqual([]);
  });

  test("a folder that has been renamed is reported, and not made again", async ({ page, server, model }) => {
    model.script(
      say("Hi."),
      call("save", { path: "n.txt", content: "x" }),
      say(`Saved [it](${join(`${server.folder}2`, "n.txt")}).`),
    );
    await ask(page, "Hello", "Hi.");
    renameSync(server.folder, `${server.folder}2`);
    await composer(page).fill("Save it");
    await composer(page).press("Enter");
    await expect(page.getByText("Receipts cannot be found.")).toBeVisible();
    await button(page, "Choose a folder").click();
    await page.getByLabel("Location").fill(`${server.folder}2`);
    await button(page, "Use this folder").click();
    await expect(button(page, "Receipts2")).toBeVisible();
    await button(page, "Try again").click();
    await link(messages(page), "it").click();
    await expect(pane(page).locator("pre")).toHaveText("x");
    expect(server.read("n.txt")).toBeNull();
    await expect(button(page, "Open n.txt")).toBeVisible();
    await button(messages(page), "Undo").click();
    await expect(button(page, "Open n.txt")).toBeHidden();
  });

  test("no one click locks this device out", async ({ page }) => {
    await openSettings(page, "devices");
    await expect(page.getByRole("main").getByRole("listitem")).toContainText("This device");
    await expect(button(page, "Sign out")).toHaveCount(0);
    await openSettings(page, "servers");
    await expect(page.getByRole("main").getByText("Connected", { exact: true })).toBeVisible();
    await expect(button(page, "Remove")).toHaveCount(0);
  });

  test("find reaches each match within a long reply", async ({ page, server }) => {
    await server.seed(
      "c",
      "Long",
      "Go",
      `First needle.\n\n${"Hay.\n\n".repeat(150)}Last needle.\n\n${"Hay.\n\n".repeat(50)}`,
    );
    await link(sidebar(page), "Long").click();
    await expect(messages(page)).toContainText("needle");
    await page.keyboard.press("Control+f");
    await typeInto(page.getByRole("search").getByRole("textbox"), "needle");
    await expect(messages(page).getByText("Last needle.")).toBeInViewport();
    await page.keyboard.press("Enter");
    await expect(page.getByRole("search")).toContainText("2 of 2");
    await expect(messages(page).getByText("First needle.")).toBeInViewport();
  });
});
