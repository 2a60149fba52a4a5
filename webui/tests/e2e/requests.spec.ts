import { writeFileSync } from "node:fs";
import { join } from "node:path";
import {
  approval,
  ask,
  button,
  choose,
  composer,
  expect,
  messages,
  openSettings,
  pane,
  refusalNote,
  send,
  signIn,
  test,
  typeInto,
} from "../support/fixtures";
import { call, gate, patch, say, together } from "../support/model";

const shell = (command) => call("shell", { command });
const results = (model) =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === "tool")
    .map(({ content }) => content);

test("with no sandbox, commands are refused with a note, edited, and allowed for good", async ({
  page,
  serve,
  model,
}) => {
  const server = await signIn(page, await serve({ config: 'sandbox = "none"' }));
  server.plant({ "old.txt": "keep" });
  model.script(
    shell("rm old.txt"),
    shell("touch wrong.txt"),
    shell("mkdir -p one"),
    shell("mkdir -p one"),
    say("Finished."),
  );
  await send(page, "Tidy up");
  await expect(approval(page).getByRole("heading")).toHaveText("Run a command that deletes old.txt?");
  await expect(button(page, "Allow for this chat")).toBeVisible();
  await choose(page, button(page, "More"), "Refuse with a note");
  await typeInto(refusalNote(page), "I need that one");
  await page.keyboard.press("Enter");

  await expect(approval(page)).toContainText("touch wrong.txt");
  await choose(page, button(page, "More"), "Edit");
  await approval(page).getByLabel("Command").fill("touch right.txt");
  await button(page, "Allow as edited").click();
  await expect(approval(page)).toContainText("mkdir -p one");
  await choose(page, button(page, "More"), /^Always allow .*mkdir.* in Receipts/);
  await expect(messages(page)).toContainText("Finished.");
  expect(["old.txt", "wrong.txt", "right.txt"].map((name) => server.read(name))).toEqual(["keep", null, ""]);
  expect(results(model)[0]).toContain("I need that one");
  await expect(messages(page)).toContainText("Didn't run rm old.txt");
  await button(page, "3 steps").click();
  await expect(button(page, "Ran touch right.txt")).toBeVisible();
  expect(results(model)[1]).toContain('It ran with: {"command": "touch right.txt"}');

  await openSettings(page, "permissions");
  await expect(page.getByText(/This computer has no sandbox/)).toBeVisible();
  await button(page.getByRole("listitem").filter({ hasText: /Always allow .*mkdir/ }), "Remove").click();
  await expect.poll(() => server.api("GET /rules")).toEqual([]);
});

test("an edit is answered by keyboard and amended with no markers, and one that never ran is no change", async ({
  page,
  serve,
  model,
}) => {
  const server = await signIn(page, await serve({ config: '[[rules]]\naction = "ask"\ntool = "patch"' }));
  server.plant({ "notes.md": "On Tuesday.\n" });
  model.script(
    patch("notes.md", "Tuesday", "Monday"),
    say("Left alone."),
    patch("notes.md", "Tuesday", "Friday"),
    say("Changed."),
  );
  await send(page, "Move it");
  await expect(button(page, "Don't allow")).toBeEnabled();
  await page.keyboard.press("Control+Shift+Enter");
  for (const key of ["Tab", "Tab", "Tab", "Enter"]) await page.keyboard.press(key);
  await expect(messages(page)).toContainText("Left alone.");
  await expect(composer(page)).toBeFocused();
  await button(page, "Didn't edit notes.md").click();
  await expect(page.getByRole("insertion")).toHaveCount(0);
  await page.keyboard.press("Control+.");
  await expect(pane(page)).toContainText("No files changed in this chat.");

  await send(page, "Try again");
  await choose(page, button(page, "More"), "Edit");
  await expect(approval(page).getByLabel("Replace")).toHaveValue("Tuesday");
  await approval(page).getByLabel("With").fill("Sunday");
  await button(page, "Allow as edited").click();
  await expect(pane(page).getByRole("insertion")).toHaveText("+On Sunday.");
});

test("a question is a form, and its secret reaches no model", async ({ page, server, model }) => {
  const fields = [{ name: "size", options: ["Small", "Large"] }, { name: "name" }, { name: "pin", secret: true }];
  model.script(call("ask", { question: "Which one?", fields }), call("ask", { question: "Sure?" }), say("Ordered."));
  await send(page, "Order it");
  await page.getByLabel("Large").check();
  await page.getByRole("textbox", { name: "Name" }).fill("Zoë");
  await page.getByLabel("Pin", { exact: true }).fill("s3cret-pin-value");
  await button(page, "Answer").click();
  await expect(page.getByRole("heading", { name: "Sure?" })).toBeVisible();
  await button(page, "Skip").click();
  await expect(messages(page)).toContainText("Ordered.");
  expect(results(model)).toEqual([
    expect.stringMatching(/^size: Large\nname: Zoë\npin: \$DESKHAND/),
    "The user chose not to answer.",
  ]);
  expect(await server.api("GET /search?q=s3cret")).toEqual([]);
});

test("a plan is revised, then approved with a change, and its steps show as progress", async ({
  page,
  server,
  model,
}) => {
  const held = gate();
  const items = [
    { text: "Look", status: "done" },
    { text: "Write the list", status: "doing" },
  ];
  model.script(
    say("1. Write a list."),
    say("1. Write a short list."),
    together(call("todo", { items }), call("save", { path: "list.txt", content: "a" })),
    say(held, "Done."),
  );
  await choose(page, button(page, /^Permissions/), "Plan first");
  await ask(page, "Make a list", "Write a list.");
  await page.getByLabel("Anything to change?").fill("Shorter");
  await page.keyboard.press("Enter"); // it asks for a new plan, and approves nothing
  await expect(messages(page)).toContainText("Write a short list.");
  await expect(messages(page)).not.toContainText("/plan");
  await page.getByLabel("Anything to change?").fill("Call it list.txt");
  await button(page, "Approve with this change").click();
  await expect(page.getByRole("region", { name: "Progress" })).toHaveText("1 of 2 doneWrite the list");
  await expect.poll(() => server.read("list.txt")).toBe("a");
  expect(model.requests[2].messages.at(-1).content).toMatch(/short list[^]*Call it list.txt/);
  held.open();
  await expect(button(page, "Permissions: Work in this folder")).toBeVisible();
});

test("calls are lines that fold, and open to their live output and pictures", async ({ page, server, model }) => {
  server.plant({ "a.txt": "A", "b.txt": "B", "c.txt": "C" });
  const reads = ["a", "b", "c", "missing"].map((name) => call("read", { path: `${name}.txt` }));
  const waiting = "echo star''ted; until [ -e go ]; do sleep 0.1; done";
  const plot = call("ipython", { code: "from PIL import Image; Image.new('RGB', (30, 20)).save('dot.png')" });
  model.script(
    { ...together(...reads), thought: "I wonder." },
    shell(waiting),
    plot,
    call("read", { path: "dot.png" }),
    say("There."),
  );
  await send(page, "Go");
  await button(page, /^Running echo/).click();
  await expect(messages(page).locator("pre").last()).toHaveText("started");
  await expect(button(page, /^Running echo/)).toContainText(/\ds$/);
  await expect(button(page, "Couldn't read missing.txt")).toBeVisible();
  await expect(button(page, "Read a.txt")).toBeHidden();
  writeFileSync(join(server.folder, "go"), "");
  await expect(messages(page).locator("img")).toHaveJSProperty("naturalWidth", 30);
  await button(page, "3 steps").click();
  await button(page, "Read a.txt").click();
  await button(page, "Reasoning").click();
  await expect(messages(page)).toContainText("I wonder.");
});

test("a call that cannot be shown takes nothing with it, and a locked file says what to do", async ({
  page,
  server,
  model,
}) => {
  server.plant({ "a.txt": "A" });
  model.script(
    together(call("read", { path: "a.txt" }), call("read", { path: "budget.xlsx" })),
    say("Read them."),
    say("Now it worked."),
  );
  await ask(page, "Go", "Read them.");
  // Only Windows locks files, and no real result is malformed, so both are put in on the way.
  await page.route(/messages\?limit=50/, async (route) => {
    const json = await (await route.fetch()).json();
    json.messages[2].parts[0].diff = 7;
    json.messages[3].parts[0].text =
      "C:\\Work\\budget.xlsx: Locked by another program, or protected. Close it and try again.";
    await route.fulfill({ json });
  });
  await page.reload();
  await expect(messages(page).getByRole("alert")).toHaveText([
    /^This part could not be shown/,
    /^budget.xlsx is open in another program/,
  ]);
  await button(page, "Try again").click();
  await expect(messages(page)).toContainText("Now it worked.");
  expect(model.heard).toContain("I have closed budget.xlsx.");
});
