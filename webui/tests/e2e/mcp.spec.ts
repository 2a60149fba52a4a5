import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { ROOT } from "../support/deskhand";
import { approval, button, composer, dialog, expect, link, send, test } from "../support/fixtures";
import { call, say } from "../support/model";

const PYTHON = join(ROOT, ".venv", process.platform === "win32" ? "Scripts/python.exe" : "bin/python");
const FAKE = join(ROOT, "backend/tests/support/mcp_server.py");

test("an MCP server is pasted, mended, used and removed without a terminal", async ({ page, server, model }) => {
  const plan = join(server.folder, "plan.json");
  await link(page, "Integrations").click();
  await link(page, /MCP servers/).click();
  await button(page, "Add a server").click();
  await dialog(page).getByRole("textbox").fill('{"mcpServers": {');
  await button(dialog(page), "Add").click();
  await expect(dialog(page).getByRole("alert")).toContainText("not a whole block");
  const notes = { command: PYTHON, args: [FAKE, plan] };
  await dialog(page)
    .getByRole("textbox")
    .fill(JSON.stringify({ mcpServers: { notes } }));
  await button(dialog(page), "Add").click();
  await expect(page.getByRole("alert")).toContainText("The program ended.");
  await expect(page.getByRole("alert")).toContainText("plan.json");
  server.plant({ "plan.json": "{}" });
  await button(page, "Try again").click();
  await button(page, "5 tools").click();
  await expect(page.getByText("echo", { exact: true })).toBeVisible();

  model.script(call("mcp_notes_echo", { text: "milk" }), say("Noted."));
  await page.keyboard.press("ControlOrMeta+Shift+O");
  await expect(composer(page)).toBeVisible();
  await send(page, "Note milk");
  await expect(approval(page).getByRole("heading")).toHaveText("Use “echo” of notes?");
  await button(page, "Allow once").click();
  await expect(page.getByText("Used echo (notes)")).toBeVisible();

  await page.evaluate(() => (location.hash = "#/integrations/MCP/notes"));
  await button(page, "Remove this server").click();
  await button(dialog(page), "Remove this server").click();
  await expect(page.getByText("No MCP servers yet.")).toBeVisible();
});

test("a bundle asks for its key, and then starts", async ({ page, server }) => {
  const mcp_config = { command: PYTHON, args: [FAKE, "manifest.json"], env: { KEY: "${user_config.key}" } };
  const key = { type: "string", title: "API key", sensitive: true, required: true };
  const manifest = { name: "notes", display_name: "My notes", server: { type: "python", mcp_config } };
  server.plant({ "manifest.json": JSON.stringify({ ...manifest, user_config: { key } }) });
  execFileSync(PYTHON, ["-m", "zipfile", "-c", "notes.mcpb", "manifest.json"], { cwd: server.folder });
  await page.evaluate(() => (location.hash = "#/integrations/MCP"));
  await button(page, "Add a server").click();
  const choosing = page.waitForEvent("filechooser");
  await button(page, "Open a .mcpb file…").click();
  await (await choosing).setFiles(join(server.folder, "notes.mcpb"));
  await expect(page.getByText("It needs: API key.")).toBeVisible();
  await page.getByLabel("API key").fill("a secret");
  await button(page, "Save").click();
  await expect(page.getByRole("heading", { name: "My notes Ready" })).toBeVisible();
});
