/** A call in plain words, from its real arguments. They are the model's, so any may be missing or of a wrong type. */
import type { ToolCall, ToolResult } from "@/api/types";
import { t } from "@/strings";
import { baseName } from "@/strings/format";
import { outside } from "@/strings/outside";
import { taskNames } from "@/strings/taskNames";

export type Values = Record<string, unknown>;
export type Outcome = "doing" | "done" | "failed" | "skipped" | "stopped" | "unknown" | "waiting";

type Action = [verb: keyof typeof t.verbs, subject: string];

export const isRecord = (value: unknown): value is Values =>
  typeof value === "object" && !!value && !Array.isArray(value);
export const recordsIn = (value: unknown): Values[] => (Array.isArray(value) ? value.filter(isRecord) : []);
const text = (value: unknown): string => (typeof value === "string" ? value.trim() : "");
const quoted = (value: unknown): string => t.steps.quoted(text(value).slice(0, 120));
const address = (value: unknown): string => text(value).slice(0, 120) || t.steps.thePage;

export function valuesOf(call: ToolCall): Values {
  try {
    const values: unknown = JSON.parse(call.arguments);
    return isRecord(values) ? values : {};
  } catch {
    return {};
  }
}

export function outcomeOf(result: ToolResult): Outcome {
  if (!result.is_error) return "done";
  if (result.text.startsWith("Interrupted")) return "stopped";
  if (result.text.startsWith("This call has no result")) return "unknown";
  return /^(Not run|The user refused)/.test(result.text) ? "skipped" : "failed";
}

export const namesOf = (paths: string[]): string =>
  paths.length > 1 ? t.count.files(paths.length) : baseName(paths[0] ?? "") || t.steps.aFile;

/** Nothing for a tool that is not one of our own. */
function actionOf(call: ToolCall): Action | undefined {
  const values = valuesOf(call);
  const file = namesOf([text(values.path)]);
  switch (call.name) {
    case "read":
      return ["", "."].includes(text(values.path)) ? ["look", t.steps.theFolder] : ["read", file];
    case "save":
    case "append":
      return [call.name, file];
    case "patch":
    case "patch_anchored":
    case "morph":
      return ["edit", file];
    case "patch_many":
      return ["edit", namesOf([...new Set(recordsIn(values.patches).map((each) => text(each.path)))])];
    case "search":
      return ["search", t.steps.quoted(text(values.pattern) || text(values.glob) || "*")];
    case "shell":
      return [
        "run",
        text(values.command)
          .replace(/\n[^]*/, " …")
          .slice(0, 120) || t.steps.aCommand,
      ];
    case "ipython":
      return ["run", t.steps.python];
    case "job":
      return ["check", t.steps.aJob];
    case "todo":
      return ["update", t.steps.theList];
    case "ask":
      return ["ask", quoted(values.question)];
    case "tab_read":
      return ["read", t.steps.thePage];
    case "tab_open":
      return ["open", address(values.url)];
    case "tab_use":
    case "browser":
      return pageAction(values);
    case "files":
      return filesAction(recordsIn(values.operations));
    case "document":
      return ["write", file];
    case "subagent":
      return ["handOver", t.count.helpers(recordsIn(values.tasks).length)];
    case "propose_task":
      return ["make", taskNames.proposed(quoted(values.prompt))];
    case "restart":
      return ["reload", t.steps.settingsAndTools];
    case "load_tools":
      return ["load", t.steps.moreTools];
    case "rag":
      return ["searchSources", quoted(values.query)];
    case "memory":
      return values.action === "forget" ? ["forget", t.steps.aMemory] : ["remember", quoted(values.text)];
    case "skill":
      return ["read", t.steps.theSkill(text(values.name))];
    case "web_search":
      return ["searchWeb", quoted(values.query)];
    case "fetch":
      return ["read", address(values.url)];
    case "screenshot":
      return ["see", t.steps.theScreen];
    case "computer":
      return ["use", values.action === "type" || values.action === "key" ? t.steps.theKeyboard : t.steps.theMouse];
  }
}

export const needsItsDeed = (call: ToolCall): boolean => !actionOf(call) && !MCP_TOOL.test(call.name);

function wordsOf(call: ToolCall, deed?: string): [forms: readonly [string, string, string], subject: string] {
  const action = actionOf(call);
  if (action) return [t.verbs[action[0]], action[1]];
  if (!deed) return [t.verbs.use, plainName(call.name)];
  const [verb = "", ...rest] = deed.split(" ");
  const asItIs = verb.charAt(0).toUpperCase() + verb.slice(1); // for a verb whose other forms we do not know
  return [Object.values(t.verbs).find(([base]) => base === verb) ?? [verb, asItIs, asItIs], rest.join(" ")];
}

const MCP_TOOL = /^mcp_([a-z\d-]+)_(.+)/;
const plainName = (name: string): string =>
  name.replace(MCP_TOOL, (_, server, tool) => `${tool.replaceAll("-", " ")} (${server})`).replaceAll("_", " ");

const PAGE_VERBS = new Map<unknown, Action[0]>([
  ["click", "click"],
  ["type", "type"],
  ["fill", "type"],
  ["scroll", "scroll"],
  ["read", "read"],
  ["extract", "read"],
  ["screenshot", "see"],
]);

function pageAction({ action, url }: Values): Action {
  if (action === "open" || action === "by_hand") return ["open", address(url)];
  return action === "login" ? ["signIn", t.steps.theSite] : [PAGE_VERBS.get(action) ?? "use", t.steps.thePage];
}

function filesAction(operations: Values[]): Action {
  const onFiles = operations.filter(({ action }) => action !== "mkdir");
  const paths = (onFiles.length ? onFiles : operations).map((each) => text(each.path));
  if (!onFiles.length) return ["make", paths.length > 1 ? t.count.folders(paths.length) : namesOf(paths)];
  const verb = (["move", "copy", "delete"] as const).find((each) => onFiles.every(({ action }) => action === each));
  return [verb ?? "organise", namesOf(paths)];
}

export function describeCall(call: ToolCall, outcome: Outcome, deed?: string): string {
  if (call.name === "outside_tool") return outside.step(text(valuesOf(call).step), outcome);
  const [[base, doing, done], subject] = wordsOf(call, deed);
  if (outcome === "doing" || outcome === "done") return `${outcome === "doing" ? doing : done} ${subject}`;
  if (outcome === "stopped") return t.steps.stopped(doing, subject);
  return t.steps[outcome](base, subject);
}

export interface Task {
  text: string;
  status: "pending" | "doing" | "done";
}

export function tasksOf(call: ToolCall): Task[] {
  return recordsIn(valuesOf(call).items).map(({ text: words, status }) => ({
    text: text(words),
    status: status === "doing" || status === "done" ? status : "pending",
  }));
}
