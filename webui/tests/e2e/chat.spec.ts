import {
  ask,
  button,
  choose,
  composer,
  dialog,
  expect,
  link,
  messages,
  pane,
  send,
  sidebar,
  signIn,
  test,
  typeInto,
} from "../support/fixtures";
import { call, gate, GOOD_KEY, refuse, say } from "../support/model";

test.beforeEach(({ server }) => server);

const replies = (page) => page.getByRole("article", { name: "Deskhand's reply" });
const lastAsked = (model) =>
  model.requests
    .at(-1)
    .messages.filter(({ role }) => role === "user")
    .map(({ content }) => content);

test("messages wait in a queue, where they can be edited, withdrawn or made to steer", async ({ page, model }) => {
  const held = gate();
  model.script({ ...call("read", { path: "." }), pieces: ["Looking.", held] }, say("First done."), say("Second done."));
  await send(page, "Start");
  await expect(messages(page)).toContainText("Looking.");
  for (const text of ["Later", "Never", "Now"]) await send(page, text);
  const waiting = page.getByRole("list", { name: "Waiting messages" }).getByRole("listitem");
  await button(waiting.nth(2), "Send now").click();
  await expect(waiting.nth(2)).toContainText("Read at the next step");
  await button(waiting.nth(1), "Withdraw the message").click();
  await button(waiting.nth(0), "Edit the waiting message").click();
  await waiting.getByRole("textbox").fill("Much later");
  await button(page, "Save").click();
  await expect(waiting).toHaveText([/^Much later/, /^Now/]);
  held.open();
  await expect(messages(page)).toContainText("Second done.");
  expect(lastAsked(model)).toEqual(["Start", "Now", "Much later"]);
  await expect(waiting).toHaveCount(0);
});

test("retry and edit make versions, which can be switched, copied and forked", async ({ page, model, context }) => {
  await context.grantPermissions(["clipboard-read", "clipboard-write"]);
  model.script(say("**Red**."), say("Green."), say("Seven."));
  await ask(page, "A colour?", "Red");
  await button(page, "Answer again").click();
  await expect(replies(page)).toHaveText(["Green."]);
  await expect(page.getByRole("group", { name: "Versions" })).toHaveText("2 / 2");
  await button(page, "Earlier version").click();
  await expect(replies(page)).toHaveText(["Red."]);
  await button(page, "Copy the reply").click();
  expect(await page.evaluate(() => navigator.clipboard.readText())).toBe("**Red**.");

  await composer(page).press("ArrowUp");
  await page.getByRole("textbox", { name: "Edit message" }).fill("A number?");
  await page.keyboard.press("Enter");
  await expect(replies(page)).toHaveText(["Seven."]);
  expect(lastAsked(model)).toEqual(["A number?"]);
  await expect(page.getByRole("article", { name: "Your message" })).toContainText("2 / 2");

  const original = page.url();
  await button(page, "Continue from here in a copy").click();
  await expect(page).not.toHaveURL(original);
  await expect(replies(page)).toHaveText(["Seven."]);
  await expect(link(sidebar(page), "A colour?")).toHaveText(["A colour? (copy)", "A colour?"]);
});

test("Enter during a composition sends nothing, and Shift+Enter starts a line", async ({ page, model, context }) => {
  const input = await context.newCDPSession(page);
  await composer(page).focus();
  await input.send("Input.imeSetComposition", { text: "にほん", selectionStart: 3, selectionEnd: 3 });
  await input.send("Input.dispatchKeyEvent", {
    type: "rawKeyDown",
    key: "Enter",
    code: "Enter",
    windowsVirtualKeyCode: 13,
  });
  await input.send("Input.insertText", { text: "日本" });
  await composer(page).dispatchEvent("keydown", { key: "Enter", keyCode: 229 }); // as Safari sends it
  await page.keyboard.press("Shift+Enter");
  await page.keyboard.type("go");
  model.script(say("はい"));
  await page.keyboard.press("Enter");
  await expect(replies(page)).toHaveText(["はい"]);
  expect(lastAsked(model)).toEqual(["日本\ngo"]);
});

test("files come by drop, by paste and by @", async ({ page, server, model }) => {
  server.plant({ "Letters/my lease.txt": "The rent is 900.", "other.txt": "" });
  await composer(page).evaluate(async (box) => {
    const carrying = (file) => ((data) => (data.items.add(file), data))(new DataTransfer());
    const canvas = new OffscreenCanvas(40, 40);
    canvas.getContext("2d").fillRect(0, 0, 20, 20);
    const picture = new File([await canvas.convertToBlob()], "shot.png", { type: "image/png" });
    box.dispatchEvent(
      new ClipboardEvent("paste", { clipboardData: carrying(picture), bubbles: true, cancelable: true }),
    );
    box.dispatchEvent(
      new DragEvent("drop", { dataTransfer: carrying(new File(["Dropped words"], "dröp.txt")), bubbles: true }),
    );
  });
  await composer(page).pressSequentially("Compare @leas");
  await expect(page.getByRole("option")).toHaveText(["Letters/my lease.txt"]);
  await page.keyboard.press("Enter");
  await expect(composer(page)).toHaveValue('Compare @"Letters/my lease.txt" ');
  model.script(say("Compared."));
  await page.keyboard.press("Enter");
  await expect(replies(page)).toHaveText(["Compared."]);
  expect(model.heard).toMatch(/(?=.*Dropped words)(?=.*The rent is 900)(?=.*data:image)/);
  await expect(messages(page).getByRole("img", { name: /shot.png/ })).toHaveJSProperty("naturalWidth", 40);
  await button(messages(page), "dröp.txt").click();
  await expect(pane(page)).toContainText("Dropped words");
});

test("a message that is refused stays in the box, and leaves no empty chat", async ({ page, server }) => {
  await composer(page).fill("/nonsense");
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("There is no command /nonsense");
  await expect(composer(page)).toHaveValue("/nonsense");
  expect(await server.api("GET /conversations")).toEqual([]);
});

test("the pickers change the model, the rights and the folder, and the meter shows the use", async ({
  page,
  server,
  model,
}) => {
  server.plant({ "Inner/a.txt": "" });
  model.script(say("One."), say("Two."));
  await ask(page, "Hello", "One.");
  await expect(button(page, /^Memory used/)).toHaveText("Memory used: 12%");
  await button(page, "Model: scripted").click();
  await page.getByRole("option", { name: /other/ }).click();
  await expect(button(page, "Model: other")).toBeVisible();
  await choose(page, button(page, /^Permissions/), "Look only");
  await choose(page, button(page, "Permissions: Look only"), "Change folder");
  await button(dialog(page), "Inner").click();
  await button(page, "Use this folder").click();
  await expect(button(page.getByRole("main"), "Inner")).toBeVisible();
  await ask(page, "Again", "Two.");
  expect(model.requests[1].model).toBe("other");
  expect(model.heard).toMatch(/read-only.*Inner/);
});

test("a refused key and a busy model each get words and a button that mends it", async ({ page, serve, model }) => {
  const server = await serve({ isFresh: true });
  await server.api("POST /user/api-key", { provider: "openrouter", api_key: GOOD_KEY, model: "scripted" });
  await server.api("PATCH /settings", { values: { default_folder: server.folder } });
  await signIn(page, server);
  model.key = "sk-or-v1-renewed";
  await send(page, "Hello");
  await expect(page.getByRole("alert").locator("div").first()).toHaveText(
    "OpenRouter refused your key. Your message is saved.Change key",
  );
  await page.reload();
  await button(page, "Change key").click();
  model.script(refuse(429, "Slow down", { "Retry-After": "200" }), say("At last."));
  await typeInto(dialog(page).getByRole("textbox"), model.key);
  await expect(button(page, "Check with OpenRouter")).toBeVisible();
  await page.keyboard.press("Enter");

  await expect(page.getByText(/The model is busy. Trying again in \dm/)).toBeVisible();
  await button(page, "Switch model").click();
  await typeInto(page.getByRole("combobox"), "openrouter/other");
  await page.getByRole("option", { name: "Use openrouter/other" }).click();
  await expect(replies(page)).toHaveText(["At last."]);
  expect(model.requests.at(-1).model).toBe("other");
});

test("a limit stops the run, and a higher one lets it go on", async ({ page, server, model }) => {
  await server.api("PATCH /settings", { values: { max_steps: 1 } });
  const look = call("read", { path: "." });
  model.script(look, look, look, say("All done."));
  await send(page, "Look thrice");
  await expect(messages(page)).toContainText("Deskhand stopped at your limit of steps.");
  await page.reload(); // as for a page that comes to the chat only after its run
  await button(page, "Change the limit").click();
  await page.getByLabel("Step limit").fill("9");
  await page.keyboard.press("Enter");
  await expect(page.getByText("Saved", { exact: true })).toBeVisible();
  await page.goBack();
  await button(page, "Continue").click();
  await expect(replies(page)).toHaveText(["All done."]);
});

test("what the model writes cannot run, load or lead anywhere unasked", async ({ page, model }) => {
  const trap = `${model.root}/trap`;
  const asked = [];
  page.on("request", (request) => request.url().includes("/trap") && asked.push(request.url()));
  const text = [
    `<img src="${trap}" onerror="window.ran=1"><script>window.ran=1</script>`,
    `[one](javascript:window.ran=1) [two](JaVa&#83;cript:window.ran=1) [three](data:text/html,hi) [four](${trap})`,
    `![chart](${trap}?secret=1) $\\href{javascript:window.ran=1}{x}$ $\\includegraphics{${trap}}$`,
    `\`\`\`mermaid\nflowchart LR\nA["<img src='${trap}'>"] --> B\nclick A "javascript:window.ran=1"\n\`\`\``,
    "It costs from $5 to $10 &amp; more. Done.",
  ];
  model.script(say(text.join("\n\n")));
  await ask(page, "<b>Hi</b>", "It costs from $5 to $10 & more.");
  await expect(page.getByRole("img", { name: "Diagram" })).toBeVisible();
  await expect(page.locator(".katex")).toHaveCount(2);
  await expect(messages(page)).toContainText("<b>Hi</b>");
  await expect(messages(page)).toContainText("<script>window.ran=1</script>");
  await expect(messages(page).getByRole("link")).toHaveText(["four", /^chart \(open on 127.0.0.1/]);
  expect([asked, await page.evaluate(() => window.ran)]).toEqual([[], undefined]);

  const blocked = page.evaluate((src) => {
    document.body.append(Object.assign(document.createElement("script"), { text: "window.ran=1" }));
    return new Promise((done) =>
      addEventListener(
        "securitypolicyviolation",
        (event) => event.blockedURI === src && done(window.ran),
        void (new Image().src = src),
      ),
    );
  }, trap);
  expect(await blocked).toBeUndefined();
});

test("maths or a diagram that cannot be loaded takes nothing else with it", async ({ page, model }) => {
  await page.route(/Maths-.*\.js/, (route) => route.abort());
  model.script(
    call("files", { operations: "not a list" }),
    call("todo", "{broken"),
    say("So $x^2$ it is.\n\n```mermaid\nnot a diagram\n```\n\nStill here."),
  );
  await ask(page, "Go", "Still here.");
  await expect(messages(page).getByText("This part could not be shown.")).toHaveCount(1);
  await expect(messages(page).getByText(/^Couldn't/)).toHaveCount(2);
  await expect(messages(page).locator("pre")).toHaveText("not a diagram");
});
