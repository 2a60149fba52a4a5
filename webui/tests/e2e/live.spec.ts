import {
  approval,
  ask,
  button,
  composer,
  dialog,
  expect,
  link,
  messages,
  openSettings,
  send,
  sidebar,
  signIn,
  test,
} from "../support/fixtures";
import { call, gate, say } from "../support/model";

const outside = (command) => call("shell", { command, outside_sandbox: "A test needs it." });

test("a reload keeps the streaming reply, its Stop button and the draft with its file", async ({
  page,
  server,
  model,
}) => {
  const held = gate();
  model.script(say("One, ", held, "two."));
  await send(page, "Count");
  await expect(messages(page)).toContainText("One,");
  await composer(page).fill("Half a thought");
  const chooser = page.waitForEvent("filechooser");
  await button(page, "Attach files").click();
  await (await chooser).setFiles({ name: "list.txt", mimeType: "text/plain", buffer: Buffer.from("oats and milk") });
  await expect(button(page, "Remove list.txt")).toBeVisible();

  await page.reload();
  await expect(messages(page)).toContainText("One,");
  await expect(button(page, "Stop")).toBeVisible();
  await expect(sidebar(page).getByRole("img", { name: "Working" })).toBeVisible();
  held.open();
  await expect(page.getByRole("article", { name: "Deskhand's reply" })).toHaveText("One, two.");
  await expect(composer(page)).toHaveValue("Half a thought");
  model.script(say("Noted."));
  await ask(page, "Read it", "Noted.");
  expect(model.heard).toContain("oats and milk");
  expect(await server.api("GET /devices")).toHaveLength(1);
});

test("an approval comes back after a reload, and says where it was answered", async ({ page, server, model }) => {
  model.script(outside("echo hi > hi.txt"), say("Written."));
  await send(page, "Write it");
  await expect(sidebar(page).getByRole("region", { name: "Waiting" })).toContainText("Write it");
  await page.reload();
  await expect(approval(page)).toContainText("echo hi > hi.txt");

  const [{ id }] = await server.api("GET /conversations");
  const { run } = await server.api(`GET /conversations/${id}/messages`);
  await server.api(`POST /conversations/${id}/requests/${run.request.id}`, {
    decision: { action: "allow" },
    client: "side_panel",
  });
  await expect(page.getByText("Allowed in the side panel")).toBeVisible();
  await expect(messages(page)).toContainText("Written.");
  await page.reload();
  await expect(messages(page)).toContainText("Ran echo hi");
  await expect(approval(page)).toBeHidden();
  await expect(button(page, "Stop")).toBeHidden();
});

test("Esc closes the top layer first, then stops the reply and keeps its text", async ({ page, server, model }) => {
  model.script(say("Once upon a time", gate()));
  await send(page, "Tell a story");
  await expect(messages(page)).toContainText("Once upon a time");
  await page.keyboard.press("Control+k");
  await expect(dialog(page)).toBeVisible();
  await page.keyboard.press("Escape");
  await expect(composer(page)).toBeFocused();
  expect((await server.api("GET /conversations"))[0].state).toBe("running");
  await page.keyboard.press("Escape");
  await expect(messages(page)).toContainText("Once upon a timeYou stopped this reply.");
  await expect.poll(() => model.hangUps).toBe(1);
});

test("after the server is killed and started again, the chat reconnects and goes on", async ({
  page,
  server,
  model,
}) => {
  model.script(say("Working on", gate()), say("Back again."));
  await send(page, "Start");
  await expect(messages(page)).toContainText("Working on");
  await server.stop("SIGKILL");
  await expect(page.getByText("Connection lost. Reconnecting. Your draft is safe.")).toBeVisible();
  await composer(page).fill("Are you there?");
  await composer(page).press("Enter");
  await expect(page.getByRole("alert")).toContainText("cannot be reached");
  await button(page, "Set up").click();
  await expect(page.getByText("This computer is not connected.")).toBeVisible();
  await button(page, "Not now").click();

  await server.start();
  await expect(messages(page).getByRole("alert")).toContainText("closed in the middle of this");
  await expect(page.getByText("Connection lost")).toBeHidden();
  await button(page, "Continue").click();
  await expect(messages(page)).toContainText("Back again.");
  await expect(composer(page)).toHaveValue("Are you there?");
});

test("a command that a crash cut short is never said not to have run", async ({ page, server, model }) => {
  model.script(outside("touch paid.txt; sleep 60"), say("Back again."));
  await send(page, "Pay");
  await button(page, "Allow once").click();
  await expect.poll(() => server.read("paid.txt")).toBe("");
  await server.stop("SIGKILL");
  await server.start();
  const step = button(page, "Outcome unknown: run touch paid.txt; sleep 60");
  await expect(step).toBeVisible();
  await button(page, "Continue").click();
  await expect(messages(page)).toContainText("Back again.");
  await expect(step).toBeVisible();
});

test("a socket that dies without closing is noticed, and nothing is missed or doubled", async ({
  page,
  serve,
  model,
}) => {
  const sockets = [];
  await page.clock.install();
  await page.routeWebSocket(/socket/, (socket) => {
    const state = { isDead: false };
    sockets.push(state);
    socket.connectToServer().onMessage((frame) => state.isDead || socket.send(frame));
  });
  const server = await signIn(page, await serve());
  const held = gate();
  model.script(say("Before, ", held, "after."));
  await send(page, "Sleep");
  await expect(messages(page)).toContainText("Before,");
  sockets.at(-1).isDead = true;
  held.open();
  await expect.poll(async () => (await server.api("GET /conversations"))[0].state).toBe("idle");
  await expect(button(page, "Stop")).toBeVisible();

  await page.clock.fastForward(26_000);
  await expect(page.getByRole("article", { name: "Deskhand's reply" })).toHaveText("Before, after.");
  await expect(button(page, "Stop")).toBeHidden();
});

test("two servers share one list, and one that hangs blocks nothing", async ({ page, server, serve, model }) => {
  const other = await serve({ args: ["--cors-origin", server.url] });
  await server.seed("same id", "At home", "pumpkin soup", "Yes.");
  await other.seed("same id", "At work", "pumpkin budget", "No.");
  await openSettings(page, "servers");
  await button(page, "Add a server").click();
  await page.getByLabel("Address").fill(other.url);
  await page.getByLabel("Pairing code").fill(await other.code());
  await page.getByLabel("Name").fill("Office");
  await button(page, "Connect").click();
  await expect(link(sidebar(page), /^At /)).toHaveText(["At workOffice", "At homeThis computer"]);
  await link(sidebar(page), "At work").click();
  model.script(say("From the office."));
  await ask(page, "Where are you?", "From the office.");
  expect((await other.api("GET /conversations"))[0].messages).toBe(4);

  await page.route(`${other.url}/**`, () => {});
  await other.stop("SIGKILL");
  await page.goto(server.url);
  await link(sidebar(page), "At home").click();
  await expect(sidebar(page)).toContainText("Office: Offline");
  model.script(say("From home."));
  await ask(page, "And you?", "From home.");
  await sidebar(page).getByLabel("Search").fill("pumpkin");
  await expect(link(sidebar(page), /pumpkin/)).toHaveText(["At homepumpkin soup"]);
});

test("a device that is signed out says so, and signs in again with its draft", async ({ page, server }) => {
  await composer(page).fill("Keep me");
  await server.api(`DELETE /devices/${(await server.api("GET /devices"))[0].id}`);
  await button(page, "Sign in again").click();
  await page.getByLabel("Pairing code").fill(await server.code());
  await button(page, "Connect").click();
  await expect(page.getByText(/was signed out/)).toBeHidden();
  await expect(composer(page)).toHaveValue("Keep me");
});

test("scrolling follows a stream until the user scrolls away", async ({ page, serve, model }) => {
  await signIn(page, await serve());
  const [first, second] = [gate(), gate()];
  const lines = (name) => Array.from({ length: 60 }, (_, at) => `${name} ${at}\n\n`).join("");
  model.script(say(lines("alpha"), first, lines("beta"), second, lines("gamma")));
  await send(page, "Go");
  await expect(page.getByText("alpha 59")).toBeInViewport();
  await messages(page).hover();
  await page.mouse.wheel(0, -600);
  await expect(page.getByText("alpha 59")).not.toBeInViewport();
  await expect(page.getByText("alpha 35")).toBeInViewport();
  first.open();
  await expect(page.getByText("beta 59")).toBeAttached();
  await expect(page.getByText("alpha 35")).toBeInViewport();
  await button(page, "Go to the latest message").click();
  second.open();
  await expect(messages(page).getByText("gamma 59")).toBeInViewport();
});

test("a stream and typing leave finished messages untouched", async ({ page, server, model }) => {
  await server.seed("c", "Long", "First question", "First **answer**\n\n```js\nlet a = 1;\n```");
  await link(sidebar(page), "Long").click();
  await expect(page.locator(".hljs-keyword")).toBeVisible();
  const held = gate();
  model.script(say("Settled paragraph.\n\n```python\n", held, ...Array(200).fill("print(1)\n"), "```\n\nThe end."));
  await send(page, "More");
  await expect(page.getByText("Settled paragraph.")).toBeVisible();
  await page.evaluate(() => {
    const observer = new MutationObserver((changes) => (window.changes += changes.length));
    window.changes = 0;
    window.watched = [document.querySelector("article .prose"), [...document.querySelectorAll("article p")].at(-1)];
    for (const node of window.watched)
      observer.observe(node, { subtree: true, childList: true, characterData: true, attributes: true });
  });
  await page.keyboard.insertText("word ".repeat(30_000));
  held.open();
  await page.keyboard.type("and more");
  await expect(messages(page)).toContainText("The end.");
  await expect(button(page, "Stop")).toBeHidden();
  expect(await page.evaluate(() => [window.changes, window.watched[1].isConnected])).toEqual([0, true]);
  expect(await composer(page).inputValue()).toHaveLength(150_008);
});

test("a reply goes on while another chat is open, and a notification tells of its end", async ({
  page,
  server,
  model,
}) => {
  await Promise.all(Array.from({ length: 60 }, (_, at) => server.seed(`c${at}`, `Old ${at}.`, "Hello", "Hi.")));
  await page.evaluate(() => {
    window.shown = [];
    document.hasFocus = () => false;
    window.Notification = Object.assign(
      function (title, { body }) {
        window.shown.push([title, body]);
      },
      { permission: "granted", requestPermission: async () => "granted" },
    );
  });
  const [first, second] = [gate(), gate()];
  model.script(say("One, ", first, "two, ", second, "three."));
  await send(page, "Count");
  await expect(messages(page)).toContainText("One,");
  await openSettings(page, "appearance");
  await page.getByRole("switch", { name: /Notifications/ }).click();
  await button(sidebar(page), "Show more").click();
  await expect(link(sidebar(page), /^Old/)).toHaveCount(60);
  await link(sidebar(page), "Old 7.").click();
  first.open();
  await expect(page.getByRole("article", { name: "Deskhand's reply" })).toHaveText("Hi.");
  await link(sidebar(page), "Count").click();
  await expect(messages(page)).toContainText("One, two,");
  second.open();
  await expect(page.getByRole("article", { name: "Deskhand's reply" })).toHaveText("One, two, three.");
  await expect.poll(() => page.evaluate(() => window.shown)).toEqual([["Count", "Deskhand has finished."]]);

  model.script(call("subagent", { tasks: [{ prompt: "Go on" }] }), say("Four."), say("The helper got to four."));
  await send(page, "Get help");
  await expect(messages(page)).toContainText("The helper got to four.");
  await expect.poll(() => page.evaluate(() => window.shown.map(([title]) => title))).toEqual(["Count", "Count"]);
});
