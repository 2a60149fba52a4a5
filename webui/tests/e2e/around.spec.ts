import { join } from "node:path";
import {
  ask,
  button,
  choose,
  composer,
  dialog,
  expect,
  link,
  messages,
  openSettings,
  sidebar,
  test,
  typeInto,
} from "../support/fixtures";
import { ROOT } from "../support/deskhand";
import { GOOD_KEY, say } from "../support/model";

test.beforeEach(({ server }) => server);

const menuOf = (page, title) => button(page, `Options for ${title}`);

test("chats are pinned, renamed, archived, and deleted with undo", async ({ page, server }) => {
  await expect(sidebar(page)).toContainText("Your chats will appear here.");
  await server.seed("100% ~odd? #id", "Taxes", "about the lease", "Yes.");
  await link(sidebar(page), "Taxes").click();
  await choose(page, menuOf(page, "Taxes"), "Pin");
  await expect(sidebar(page).getByRole("region", { name: "Pinned" })).toContainText("Taxes");
  await choose(page, menuOf(page, "Taxes"), "Rename");
  await typeInto(dialog(page).getByRole("textbox"), "<Levies>");
  await page.keyboard.press("Enter");
  await expect(page).toHaveTitle("<Levies> – Deskhand");

  await choose(page, menuOf(page, "<Levies>"), "Delete");
  await expect(link(sidebar(page), "<Levies>")).toBeHidden();
  await button(page, "Undo").click();
  await expect(messages(page)).toContainText("about the lease");

  await choose(page, menuOf(page, "<Levies>"), "Archive");
  await sidebar(page).getByLabel("Search").fill("lease");
  await expect(sidebar(page)).toContainText("No message contains the word “lease”.");
  await button(page, "Include archived").click();
  await expect(link(sidebar(page), /about the lease/)).toBeVisible();
  await link(sidebar(page), "Archived").click();
  await choose(page, menuOf(page, "<Levies>"), "Move back");
  await expect(page.getByText("Chats that you archive will appear here.")).toBeVisible();
});

test("an open search follows what another window does", async ({ page, server }) => {
  await server.seed("old", "Old", "about the lease", "Yes.");
  await sidebar(page).getByLabel("Search").fill("lease");
  await expect(link(sidebar(page), /about the lease/)).toBeVisible();
  await server.seed("new", "New", "renew the lease", "Done.");
  await expect(link(sidebar(page), /renew the lease/)).toBeVisible();
  await server.api("PUT /conversations/old/archive", { archived: true });
  await expect(link(sidebar(page), /about the lease/)).toBeHidden();
});

test("search, find and scrolling reach the middle of a long chat", async ({ page, server }) => {
  const said = Array.from({ length: 900 }, (_, at) =>
    at === 301 || at === 40 ? `The walrus is number ${at}.` : `Message ${at}.`,
  );
  await server.seed("long", "Long", ...said);
  await page.keyboard.press("Control+k");
  await dialog(page).getByRole("combobox").fill("walr");
  await expect(page.getByRole("option")).toHaveText(["LongThe walrus is number 301."]);
  await page.keyboard.press("Enter");
  await expect(messages(page).getByText("The walrus is number 301.")).toBeInViewport();

  await link(sidebar(page), "New chat").click();
  await link(sidebar(page), "Long").click();
  await expect(page.getByText("Message 899.")).toBeInViewport();
  expect(await page.getByRole("article").count()).toBeLessThan(30);
  await messages(page).hover();
  await page.mouse.wheel(0, -100_000);
  await expect(page.getByText("Message 849.")).toBeAttached();
  await expect(page.getByText("Message 850.")).toBeInViewport();

  await page.keyboard.press("Control+f");
  await typeInto(page.getByRole("search").getByRole("textbox"), "WALRUS");
  await expect(page.getByRole("search")).toContainText("1 of 2");
  await page.keyboard.press("Enter");
  await expect(messages(page).getByText("The walrus is number 40.")).toBeInViewport();
  expect(await page.evaluate(() => CSS.highlights.get("found").size)).toBe(1);
});

test("a project's instructions join the general ones, in its folder alone", async ({ page, server, model }) => {
  server.plant({ "Garden/seeds.txt": "" });
  await page.keyboard.press("Control+,");
  await page.getByLabel("Instructions").fill("Call me Sam.");
  await button(page, "New project").click();
  await button(dialog(page), "Choose").click();
  await page.getByLabel("Location").fill(join(server.folder, "Garden"));
  await button(page, "Use this folder").click();
  await dialog(page).getByLabel("Instructions").fill("Use Latin names.");
  await button(page, "Create project").click();
  await expect(page.getByRole("heading", { name: "What shall we do in Garden?" })).toBeVisible();
  model.script(say("Rosa."), say("Hello."));
  await ask(page, "A flower?", "Rosa.");
  expect(model.heard).toMatch(/Call me Sam.*Use Latin names/);

  await page.keyboard.press("Control+Shift+O");
  await expect(page.getByRole("heading", { name: "What shall we do in Receipts?" })).toBeVisible();
  await ask(page, "Elsewhere", "Hello.");
  expect(model.heard).not.toContain("Latin");
  await link(sidebar(page), "Garden").click();
  await expect(page.getByRole("main").getByRole("link")).toHaveText(["A flower?"]);
});

test("a saved prompt asks for its fields, and fills the box", async ({ page, server }) => {
  await link(sidebar(page), "Saved prompts").click();
  await button(page, "New prompt").click();
  await page.getByLabel("Name").fill("thank you");
  await page.getByLabel("Prompt", { exact: true }).fill("Thank {{who}} for {{the gift}}, {{who}}!");
  await button(page, "Save").click();
  await expect(page.getByText("/thank-you")).toBeVisible();
  await link(sidebar(page), "New chat").click();
  await composer(page).pressSequentially("/tha");
  await expect(page.getByRole("option")).toHaveCount(1);
  await page.keyboard.press("Enter");
  await page.getByLabel("who").fill("Ann");
  await page.getByLabel("the gift").fill("{{who}} $&");
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue("Thank Ann for {{who}} $&, Ann!");
  await expect(composer(page)).toBeFocused();
  expect(await server.api("GET /conversations")).toEqual([]);
});

test("a temporary chat is in no list, outlasts a reload, and ends when it is left", async ({ page, server, model }) => {
  model.script(say("Between us."));
  await button(page, "Temporary").click();
  await ask(page, "A secret", "Between us.");
  const address = page.url();
  expect([await server.api("GET /conversations"), await server.api("GET /search?q=secret")]).toEqual([[], []]);
  await page.reload();
  await expect(messages(page)).toContainText("Between us.");
  await link(sidebar(page), "New chat").click();
  await expect(page.getByText("Temporary chat deleted.")).toBeVisible();
  await page.goto(address);
  await expect(page.getByText("This chat has been deleted.")).toBeVisible();
});

test("settings are saved, checked and shown", async ({ page, server, model }) => {
  model.script(say("Hi."));
  await ask(page, "Hello", "Hi.");
  await openSettings(page, "models");
  await page.getByLabel("Creativity").fill("7");
  await page.keyboard.press("Enter");
  await expect(page.getByRole("alert")).toContainText(/Creativity: .* 2/);
  await page.getByRole("switch", { name: /Think before/ }).click();
  await button(page, "Add a key").click();
  await typeInto(dialog(page).getByRole("textbox"), GOOD_KEY);
  await button(page, "Check with OpenRouter").click();
  await button(page, "Test").click();
  await expect(page.getByRole("listitem").filter({ hasText: "OpenRouter" })).toContainText("It works.");
  await page.reload();
  await expect(page.getByRole("switch", { name: /Think before/ })).not.toBeChecked();

  await openSettings(page, "usage");
  await expect(page.getByRole("img", { name: /: 15K$/ })).toBeVisible();
  await openSettings(page, "tools");
  await page.getByLabel("Find a tool").fill("run python");
  await button(page, "2 parameters").click();
  await expect(page.getByRole("term")).toHaveText(["code text · required", "timeout number · optional"]);
  await openSettings(page, "appearance");
  await page.getByLabel("Theme").selectOption("Dark");
  await page.reload();
  await expect(page.locator("body")).toHaveCSS("background-color", "rgb(22, 24, 28)");

  await openSettings(page, "devices");
  await button(page, "Pair a device").click();
  await server.api("POST /pair", { code: await page.getByLabel("Pairing code").textContent(), name: "My phone" });
  await button(page.getByRole("listitem").filter({ hasText: "My phone" }), "Sign out").click();
  await expect.poll(() => server.api("GET /devices")).toHaveLength(1);
});

test("chats are exported, and imported from that file and from gptme", async ({ page, server }) => {
  await server.seed("kept", "Keep me", "Hello", "Hi.");
  await openSettings(page, "data");
  const download = page.waitForEvent("download");
  await button(page, "Export").click();
  const file = await (await download).path();
  await server.api("DELETE /conversations/kept");
  await expect(link(sidebar(page), "Keep me")).toBeHidden();
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Choose a file").click();
  await (await chooser).setFiles(file);
  await expect(link(sidebar(page), "Keep me")).toBeVisible();
  await button(page, "Choose a folder").click();
  await page.getByLabel("Location").fill(join(ROOT, "backend/tests/data/gptme-logs"));
  await button(page, "Use this folder").click();
  await expect(page.getByText(/^2 chats added/)).toBeVisible();
});

test.describe("in Germany", () => {
  test.use({ locale: "de-DE" });

  test("numbers follow the locale", async ({ page, model }) => {
    model.script(say("Hallo."));
    await ask(page, "Hallo?", "Hallo.");
    await button(page, /^Memory used/).click();
    await expect(dialog(page)).toContainText("15.360 of 128.000 tokens");
  });
});
