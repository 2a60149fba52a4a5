import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { once } from "node:events";
import { extname, join } from "node:path";
import { test as base, expect } from "@playwright/test";
import { Deskhand, ROOT } from "./deskhand";
import { Model } from "./model";

export { expect };
export const BUILT = join(ROOT, "backend/deskhand/server/ui");
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

export const test = base.extend({
  // eslint-disable-next-line no-empty-pattern
  async model({}, use) {
    const model = await new Model().start();
    await use(model);
    model.close();
  },

  async serve({ model }, use) {
    const started = [];
    await use(async ({ args = [], ...options } = {}) => {
      started.push(Object.assign(new Deskhand(model, options), { args }));
      return started.at(-1).start();
    });
    await Promise.all(started.map((each) => each.close()));
  },

  /** A server that is set up, with the page signed in to it. */
  async server({ serve, page }, use) {
    await use(await signIn(page, await serve()));
  },

  /** The built files under a path, on a host that knows nothing of Deskhand. */
  // eslint-disable-next-line no-empty-pattern
  async staticHost({}, use) {
    const host = createServer((request, response) => {
      const name = request.url.replace("/some/path/", "") || "index.html";
      try {
        const content = readFileSync(join(BUILT, name));
        response.writeHead(200, { "Content-Type": TYPES[extname(name)] ?? "application/octet-stream" }).end(content);
      } catch {
        response.writeHead(404).end();
      }
    });
    await once(host.listen(0, "127.0.0.1"), "listening");
    await use(`http://127.0.0.1:${host.address().port}/some/path/`);
    host.closeAllConnections();
    host.close();
  },

  /** Every test also fails on an uncaught error, and on any request that leaves this computer. */
  async page({ page }, use) {
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.stack));
    page.on(
      "requestfailed",
      (request) => /NAME_NOT_RESOLVED/.test(request.failure().errorText) && faults.push(request.url()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
});

export async function signIn(page, server) {
  await page.goto(`${server.url}/#code=${await server.code()}`);
  await expect(page.getByRole("heading", { name: /What shall we do|Choose a model/ })).toBeVisible();
  return server;
}

export const composer = (page) => page.getByRole("textbox", { name: "Message", exact: true });
export const button = (within, name) => within.getByRole("button", { name, exact: typeof name === "string" });
export const link = (within, name) => within.getByRole("link", { name });
export const messages = (page) => page.getByRole("region", { name: "Messages" });
export const sidebar = (page) => page.getByRole("navigation", { name: "Chats" });
export const approval = (page) => page.getByRole("region", { name: "Approval" });
export const refusalNote = (page) => page.getByLabel("What should it do instead?");
export const pane = (page) => page.getByRole("complementary");
export const dialog = (page) => page.getByRole("dialog");

/** Types without a click, as someone does who sees that the focus has come to this field. */
export async function typeInto(field, text) {
  await expect(field).toBeFocused();
  await field.page().keyboard.type(text);
}

export async function send(page, text) {
  await composer(page).fill(text);
  await composer(page).press("Enter");
  await expect(composer(page)).toHaveValue("");
}

/** Sends, and waits for the run to end with this answer. */
export async function ask(page, text, answer) {
  await send(page, text);
  await expect(messages(page).getByText(answer).last()).toBeVisible();
  await expect(button(page, "Stop")).toBeHidden();
}

export async function choose(page, opener, item) {
  await opener.click();
  await page.getByRole("menu").getByText(item).first().click();
  await expect(page.getByRole("menu")).toBeHidden();
}

export const openSettings = (page, name) => page.evaluate((hash) => (location.hash = hash), `#/settings/${name}`);
