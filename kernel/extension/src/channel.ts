// A notebook's comm with its MOO kernel. kernel/moo_kernel/comms.py is the other end.

import type { NotebookPanel } from "@jupyterlab/notebook";
import type { Kernel } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";

export interface Entry {
  who: string;
  number: number;
  kind: "output" | "typed" | "traceback" | "server" | "view" | "rule" | "edit";
  html?: string;
  title?: string;
  upload?: string;
  lines?: string[];
}

export interface Status {
  players: Record<string, { voice: string; isPrompted: boolean; place: string } | undefined>;
  time: string;
  isSimulated: boolean;
  nextTask: number | null;
  taskCount: number;
  tasks: string;
  steps: number;
}

export interface Row {
  id: string;
  name: string;
  alias: string;
  isChanged: boolean;
  count?: number;
}

export interface Opened {
  object: string;
  above: Record<string, string[]>;
  html: string;
  isVerb?: boolean;
  cell?: { text: string; line: number };
  file?: { path: string; line: number };
}

export interface Finding {
  start: number;
  end: number;
  message: string;
  isError: boolean;
}

/** For each request, its parameters and its answer. */
interface Methods {
  screens: [{ names: string[] }, Entry[]];
  status: [object, Status];
  type: [{ who: string; text: string }, Status];
  wait: [{ who: string; seconds: number }, Status];
  connect: [{ who: string }, Status];
  complete: [{ who: string; text: string }, { start: number; matches: string[] }];
  keep: [{ as_test: boolean }, { text: string; run: boolean }];
  forget: [object, Status];
  branch: [{ by: string; under: string; most: number }, { rows: Row[]; total: number }];
  changed: [object, { rows: Row[]; total: number }];
  search: [{ text: string }, string];
  open: [{ target: string; line: number }, Opened];
  edit: [{ target: string }, string];
  map: [{ start: string; with_text: boolean }, { svg: string; text: string }];
  cells: [{ texts: string[] }, null];
  findings: [{ text: string }, Finding[]];
}

export type News =
  | { event: "opened" }
  | { event: "cleared" }
  | { event: "changed"; isPlay: boolean }
  | { event: "entries"; entries: Entry[] }
  | { event: "failure"; traceback: string; html: string }
  | { event: "edit"; text: string }
  | { event: "file"; path: string; line: number };

type Answer = { id: number; result?: unknown; error?: string };

const channels = new Map<NotebookPanel, Channel>();

export class Channel {
  readonly news = new Signal<this, News>(this);
  private comm: Kernel.IComm | null = null;
  private readonly waiting = new Map<number, { resolve(value: never): void; reject(error: Error): void }>();
  private requests = 0;
  private attempts = 0;

  constructor(readonly notebook: NotebookPanel) {
    const context = notebook.sessionContext;
    channels.set(notebook, this);
    notebook.disposed.connect(() => {
      channels.delete(notebook);
      this.close();
      Signal.clearData(this);
    });
    context.kernelChanged.connect(() => void this.open(), this);
    context.statusChanged.connect((_, status) => {
      if (["restarting", "autorestarting", "dead"].includes(status)) this.close();
      else if (status === "idle" && (!this.comm || this.comm.isDisposed)) void this.open();
    }, this);
    void this.open();
  }

  /** The channel of the notebook that holds `node`. */
  static around(node: Node): Channel | undefined {
    return [...channels.values()].find((channel) => channel.notebook.node.contains(node));
  }

  static of(notebook: NotebookPanel | null): Channel | undefined {
    return notebook ? channels.get(notebook) : undefined;
  }

  get isOpen(): boolean {
    return this.comm !== null && !this.comm.isDisposed;
  }

  ask<M extends keyof Methods>(method: M, params: Methods[M][0]): Promise<Methods[M][1]> {
    return new Promise((resolve, reject) => {
      if (!this.comm || !this.isOpen) throw new Error("This notebook has no MOO kernel running.");
      const id = ++this.requests;
      this.waiting.set(id, { resolve, reject });
      this.comm.send({ id, method, params: params as Record<string, string> });
    });
  }

  private async open(): Promise<void> {
    const kernel = this.notebook.sessionContext.session?.kernel;
    this.close();
    const attempt = this.attempts;
    const language = kernel && ((await kernel.spec)?.language ?? (await kernel.info).language_info.name);
    if (attempt !== this.attempts || this.notebook.isDisposed) return;
    if (!kernel || kernel.isDisposed || language !== "moo") return;
    this.comm = kernel.createComm("moolab");
    this.comm.onMsg = (message) => this.receive(message.content.data as unknown as Answer | News);
    this.comm.open();
    this.notebook.addClass("moo-notebook");
    this.news.emit({ event: "opened" });
  }

  private close(): void {
    this.attempts++;
    this.comm?.dispose();
    this.comm = null;
    this.notebook.node.classList.remove("moo-notebook");
    for (const { reject } of this.waiting.values()) reject(new Error("The kernel has stopped."));
    this.waiting.clear();
  }

  private receive(data: Answer | News): void {
    if ("event" in data) return this.news.emit(data);
    const waiter = this.waiting.get(data.id);
    this.waiting.delete(data.id);
    if (data.error === undefined) waiter?.resolve(data.result as never);
    else waiter?.reject(new Error(data.error));
  }
}

/** `work`, put off until calls have stopped for a while, so that Run All is not slowed by what watches it. */
export function settled(milliseconds: number, work: () => unknown): () => void {
  let timer = 0;
  return () => {
    window.clearTimeout(timer);
    timer = window.setTimeout(work, milliseconds);
  };
}
