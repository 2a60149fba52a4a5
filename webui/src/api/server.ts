/** One server: its API, its socket, and keeping what is cached from it fresh. */
import { createStore, useStore } from "zustand";
import { Api, ApiError, type ChatApi, type ServerApi, serverApi } from "./client";
import { Link } from "./link";
import type { Transport } from "./transport";
import type { Frame, Happening } from "./types";

export type Status = "connecting" | "online" | "offline" | "signed_out";
export const OWN = "local";
export const DEMO = "demo";

const STREAMED = new Set<Happening["type"]>(["text_delta", "reasoning_delta", "call_delta", "tool_output"]);
const GATHER_MS = 120;

export class Server {
  readonly api: ServerApi;
  readonly status = createStore<Status>(() => "connecting");
  readonly link: Link;
  private readonly listeners = new Set<(frame: Frame) => void>();
  private readonly stale = new Map<string, () => Promise<void>>();

  constructor(
    readonly id: string,
    readonly name: string,
    readonly url: string,
    readonly transport: Transport,
  ) {
    this.api = serverApi(transport.send, id);
    this.link = new Link(
      transport.open,
      (frame) => this.receive(frame),
      () => void this.diagnose(),
    );
    void this.link.connect();
  }

  get isDemo(): boolean {
    return this.id === DEMO;
  }

  chatApi(id: string): ChatApi {
    return new Api(this.transport.send, `/api/v2/conversations/${encodeURIComponent(id)}`, [this.id, "chat", id]);
  }

  listen(listener: (frame: Frame) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  private receive(frame: Frame): void {
    if (frame.type === "event") this.noteStale(frame.conversation, frame.event);
    else if (frame.type === "gap" || (frame.type === "ready" && this.status.getState() !== "connecting"))
      void this.api.refresh();
    this.status.setState("online");
    for (const listener of this.listeners) listener(frame);
  }

  private noteStale(id: string, event: Happening): void {
    if (STREAMED.has(event.type)) return;
    const chat = this.chatApi(id);
    const isQuiet = event.type === "changed" || event.type === "run_ended" || event.type === "run_failed";
    this.soon("list", () => this.api.refresh("/conversations"));
    if (event.type === "message_added") this.soon(`step of ${id}`, () => chat.refresh("/overview", "/changes"));
    if (!isQuiet) return;
    this.soon(`all of ${id}`, () => chat.refresh());
    this.soon("search", () => this.api.refresh("/search"));
  }

  /** A burst of events costs one reading. */
  private soon(what: string, refresh: () => Promise<void>): void {
    if (!this.stale.size)
      setTimeout(() => {
        for (const each of this.stale.values()) void each();
        this.stale.clear();
      }, GATHER_MS);
    this.stale.set(what, refresh);
  }

  /** A browser does not say why a socket failed, so a request finds out. */
  private async diagnose(): Promise<void> {
    if (this.status.getState() !== "signed_out") this.status.setState("offline");
    const error = await this.api.get("/user", { signal: AbortSignal.timeout(3000) }).catch((error: unknown) => error);
    if (!(error instanceof ApiError && error.status === 401)) return;
    if (this.status.getState() !== "online") this.status.setState("signed_out");
  }
}

export const useStatus = (server: Server): Status => useStore(server.status);
