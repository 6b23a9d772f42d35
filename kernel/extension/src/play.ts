// What `%play` opens: the players' terminals, the clock, the waiting tasks, and keeping what was played.

import type { Cell } from "@jupyterlab/cells";

import { cellAround, goTo, insertCell, runCell } from "./cells";
import { Channel, type Entry, type News, settled, type Status } from "./channel";
import { button, element, keepKeys, LiveElement, markup, messageOf } from "./dom";
import { Terminal } from "./terminal";

const WAITS = { "+1 s": 1, "+1 min": 60, "+1 h": 3600 };
const MOST_SPOKEN = 2000; // Characters.

export class PlayElement extends LiveElement {
  private channel!: Channel;
  private terminals: Terminal[] = [];
  private used: Terminal | null = null;
  private kept: Cell | null = null;
  private status: Status | null = null;
  private readonly time = element("span", { class: "moo-time", title: "The world's clock, in UTC" });
  private readonly alert = element("div", { class: "moo-error", role: "alert" });
  private readonly spoken = element("div", { class: "moo-unseen", "aria-live": "polite" });
  private readonly unspoken: string[] = [];
  private readonly speakSoon = settled(100, () => this.speak());
  private readonly taskTitle = element("summary");
  private readonly tasks = element("div");
  private readonly waits = Object.entries(WAITS).map(([label, seconds]) =>
    button(label, "Move the clock on", () => this.wait(seconds)),
  );
  private readonly next = button("Next task", "Move the clock to the next waiting task", () =>
    this.wait(this.status?.nextTask ?? 0),
  );
  private readonly count = element("span", { class: "moo-dim" });
  private readonly keepers = [
    button("Make a test", "Take back what was played, and keep it as a %%test of what everyone saw", () =>
      this.keep(true),
    ),
    button("Make a cell", "Take back what was played, and keep it as a cell", () => this.keep(false)),
    button("Start here", "Leave the world as it is, and keep only what is played from now on", () =>
      this.act(this.channel.ask("forget", {})),
    ),
  ];
  private readonly refreshSoon = settled(150, () => this.channel.isOpen && this.act(this.channel.ask("status", {})));

  protected enliven(): void {
    const channel = Channel.around(this);
    if (!channel) return;
    this.channel = channel;
    this.terminals = (this.dataset.names ?? "").split(" ").map(
      (who) =>
        new Terminal(who, {
          type: (text) => this.act(channel.ask("type", { who, text })),
          connect: () => this.act(channel.ask("connect", { who })),
          complete: (text) => channel.ask("complete", { who, text }).catch(() => ({ start: 0, matches: [] })),
        }),
    );
    const map = element("details", {}, element("summary", {}, "Map"));
    map.addEventListener("toggle", () => map.append(document.createElement("moo-map")), { once: true });
    keepKeys(this);
    this.addEventListener("focusin", ({ target }) => {
      this.used = this.terminals.find((terminal) => terminal.node.contains(target as Node)) ?? this.used;
    });
    this.replaceChildren(
      element("div", { class: "moo-terminals" }, ...this.terminals.map((terminal) => terminal.node)),
      this.alert,
      element(
        "div",
        { class: "moo-controls" },
        element("div", { role: "group", "aria-label": "Clock" }, this.time, ...this.waits, this.next),
        element("div", { role: "group", "aria-label": "What was played" }, this.count, ...this.keepers),
      ),
      element("details", {}, this.taskTitle, this.tasks),
      map,
      this.spoken,
    );
    this.show(null);
    channel.news.connect(this.hear, this);
    if (channel.isOpen) void this.load();
  }

  connectedCallback(): void {
    super.connectedCallback();
    this.terminals.forEach((terminal) => terminal.scrollDown()); // A notebook takes cells out of the page as it scrolls.
  }

  /** A screen reader is given it all as one plain text, which names each player: it reads lines of markup amiss. */
  private add(entries: Entry[]): void {
    for (const terminal of this.terminals) {
      const words = terminal.add(entries).join("\n").trim();
      if (words && this.matches(":focus-within")) this.unspoken.push(`${terminal.name} sees: ${words}`);
    }
    if (this.unspoken.length) this.speakSoon();
  }

  private speak(): void {
    const words = this.unspoken.splice(0).join("\n");
    const text = words.length > MOST_SPOKEN ? `${words.slice(0, MOST_SPOKEN)}… The terminal has more.` : words;
    if (text) this.spoken.replaceChildren(element("div", {}, text));
  }

  private hear(_: Channel, news: News): void {
    if (!this.isConnected && !cellAround(this.channel.notebook, this)) this.channel.news.disconnect(this.hear, this);
    else if (news.event === "opened") void this.load();
    else if (news.event === "cleared") this.terminals.forEach((terminal) => terminal.clear());
    else if (news.event === "entries") this.add(news.entries);
    // What happens on the real clock comes only as entries.
    if (this.isConnected && (news.event === "changed" || news.event === "entries")) this.refreshSoon();
  }

  private async load(): Promise<void> {
    const names = this.terminals.map((terminal) => terminal.name);
    const entries = await this.channel.ask("screens", { names }).catch(() => []);
    for (const terminal of this.terminals) {
      terminal.clear();
      terminal.add(entries);
    }
    await this.act(this.channel.ask("status", {}));
  }

  private async act(request: Promise<Status>): Promise<void> {
    const before = this.alert.textContent;
    // A line waits its turn behind a running cell, and its own task may be slow.
    const busy = window.setTimeout(() => this.setAttribute("aria-busy", "true"), 400);
    try {
      this.show(await request);
      if (before) window.setTimeout(() => this.alert.textContent === before && (this.alert.textContent = ""), 4000);
    } catch (error) {
      this.alert.textContent = messageOf(error) || "Interrupted.";
    } finally {
      window.clearTimeout(busy);
      this.removeAttribute("aria-busy");
    }
  }

  private show(status: Status | null): void {
    const [tasks, steps] = [status?.taskCount ?? 0, status?.steps ?? 0];
    if (status?.tasks !== this.status?.tasks) this.tasks.replaceChildren(markup(status?.tasks ?? ""));
    this.status = status;
    const focused = document.activeElement;
    for (const terminal of this.terminals) terminal.show(status?.players[terminal.name.toLowerCase()]);
    this.time.textContent = status ? status.time + (status.isSimulated ? "" : " (real clock)") : "No kernel";
    for (const wait of this.waits) wait.disabled = !status?.isSimulated;
    this.next.disabled = !status?.isSimulated || status.nextTask === null;
    this.taskTitle.textContent = `${tasks || "No"} waiting task${tasks === 1 ? "" : "s"}`;
    this.count.textContent = steps ? `${steps} step${steps === 1 ? "" : "s"} played` : "";
    for (const keeper of this.keepers) keeper.disabled = !steps;
    // A button that has just been disabled would drop the focus.
    if (focused instanceof HTMLButtonElement && focused.disabled && this.contains(focused))
      (this.used ?? this.terminals[0]).focus();
  }

  private wait(seconds: number): Promise<void> {
    return this.act(this.channel.ask("wait", { who: this.terminals[0].name, seconds }));
  }

  private async keep(asTest: boolean): Promise<void> {
    const notebook = this.channel.notebook;
    try {
      const { text, run } = await this.channel.ask("keep", { as_test: asTest });
      // After what was kept before, so that Run All plays them in the order in which they were played.
      const above = this.kept && notebook.content.widgets.includes(this.kept) ? this.kept : cellAround(notebook, this);
      this.kept = insertCell(notebook, text, above);
      await (run ? runCell(notebook, this.kept) : goTo(notebook, this.kept, 1));
    } catch (error) {
      this.alert.textContent = messageOf(error);
    }
  }
}
