// The world panel: the objects of the notebook in front, a search, and whatever was last chosen.

import type { JupyterFrontEnd } from "@jupyterlab/application";
import { Widget } from "@lumino/widgets";

import { goTo, openFile, openForEditing, textOf } from "./cells";
import { type Channel, type News, type Opened, settled } from "./channel";
import { button, element, empty, markup, messageOf, redraw } from "./dom";
import { ObjectTree } from "./object-tree";

interface Place {
  target: string;
  line: number;
}

export class WorldPanel extends Widget {
  private channel: Channel | undefined;
  private trail: Place[] = []; // What has been chosen, the latest last.
  private readonly tree = new ObjectTree(
    () => this.channel,
    (id) => void this.choose(id),
  );
  private readonly search = element("input", {
    type: "search",
    class: "moo-field",
    placeholder: "Search",
    "aria-label": "Search names and code",
  });
  private readonly changes = element("div", { class: "moo-changes" });
  private readonly found = element("div", { class: "moo-found" });
  private readonly notice = element("div", { class: "moo-dim moo-notice", role: "status" });
  private readonly spoken = element("div", { class: "moo-unseen", role: "status" });
  private readonly detail = element("section", {
    class: "moo-chosen",
    tabindex: "-1",
    "aria-label": "The chosen object",
  });
  private scrolledFor: Place | undefined;
  private readonly refreshSoon = settled(250, () => this.refresh());

  constructor(private readonly app: JupyterFrontEnd) {
    super();
    this.id = "moo-world";
    this.addClass("moo-world");
    Object.assign(this.node, { role: "region", ariaLabel: "MOO World" });
    const by = element(
      "select",
      { class: "moo-field", "aria-label": "Arrange objects" },
      element("option", { value: "parent" }, "By inheritance"),
      element("option", { value: "location" }, "By location"),
    );
    by.addEventListener("change", () => {
      this.tree.reset(by.value);
      void this.refresh();
    });
    this.search.addEventListener(
      "input",
      settled(150, () => this.refresh()),
    );
    const list = element("div", { class: "moo-list" }, this.notice, this.changes, this.tree.node, this.found);
    this.node.append(element("header", { role: "none" }, this.search, by), list, this.detail, this.spoken);
    this.node.addEventListener("moo-follow", (event) => {
      const { target = "", line } = (event.target as HTMLElement).dataset;
      void this.choose(target, Number(line ?? 0), true);
    });
  }

  follow(channel: Channel | undefined): void {
    if (channel === this.channel) return;
    this.channel?.news.disconnect(this.hear, this);
    this.channel = channel;
    channel?.news.connect(this.hear, this);
    this.trail = [];
    this.tree.reset();
    void this.refresh();
  }

  /** If a link led to it, it takes the focus and is found in the tree. */
  async choose(target: string, line = 0, isFromLink = false): Promise<void> {
    this.trail = [...this.trail.slice(-50), { target, line }];
    const opened = await this.drawDetail();
    if (!isFromLink) return;
    this.detail.focus();
    if (opened) await this.tree.reveal(opened.above[this.tree.by]).catch(() => empty(this.tree.node));
  }

  protected onActivateRequest(): void {
    if (!this.node.matches(":focus-within")) this.search.focus();
  }

  protected onAfterShow(): void {
    void this.refresh();
  }

  protected onAfterAttach(): void {
    void this.refresh();
  }

  private hear(_: Channel, news: News): void {
    if (news.event === "changed" || news.event === "opened") this.refreshSoon();
  }

  private async refresh(): Promise<void> {
    if (!this.isVisible) return;
    const [channel, text] = [this.channel, this.search.value.trim()];
    this.tree.node.hidden = this.changes.hidden = Boolean(text);
    this.found.hidden = !text;
    try {
      if (!channel?.isOpen) throw new Error("Open a MOO notebook to see its world.");
      await Promise.all([
        ...(text ? [this.drawFound(channel, text)] : [this.tree.draw(), this.drawChanges(channel)]),
        this.drawDetail(),
      ]);
      this.notice.textContent = "";
    } catch (error) {
      this.notice.textContent = messageOf(error);
      for (const part of [this.tree.node, this.changes, this.found, this.detail]) empty(part);
    }
  }

  private async drawFound(channel: Channel, text: string): Promise<void> {
    const html = await channel.ask("search", { text });
    if (!redraw(this.found, html, () => [markup(html)])) return;
    const kinds = [...this.found.querySelectorAll("summary")].map((summary) => summary.textContent);
    this.spoken.textContent = kinds.length ? `Found ${text} in: ${kinds.join(", ")}` : this.found.textContent;
  }

  private async drawChanges(channel: Channel): Promise<void> {
    const { rows, total } = await channel.ask("changed", {});
    const named = rows
      .slice(0, 8)
      .map((row) => button(row.name || row.id, `Show what changed in ${row.id}`, () => this.choose(row.id, 0, true)));
    const more = total > named.length ? ` and ${(total - named.length).toLocaleString()} more` : "";
    redraw(this.changes, JSON.stringify([rows, total]), () =>
      total ? [element("span", { class: "moo-warning" }, "● Just changed "), ...named, more] : [],
    );
  }

  private async drawDetail(): Promise<Opened | void> {
    const [channel, place] = [this.channel, this.trail.at(-1)];
    if (!channel || !place) return empty(this.detail);
    const opened = await channel.ask("open", place).catch((error) => messageOf(error));
    if (place !== this.trail.at(-1)) return;
    const back = button("← Back", "Show what was chosen before", () => {
      this.trail.pop();
      return this.drawDetail();
    });
    back.disabled = this.trail.length < 2;
    const tools = element("div", { class: "moo-tools" }, back);
    const [hadFocus, state] = [
      this.detail.matches(":focus-within"),
      JSON.stringify([place, this.trail.length, opened]),
    ];
    const isNew = redraw(this.detail, state, () => [tools, typeof opened === "string" ? opened : markup(opened.html)]);
    if (isNew && hadFocus) this.detail.focus();
    if (typeof opened === "string") return;
    if (!isNew) return opened;
    tools.append(...this.actions(channel, place, opened));
    this.tree.mark(opened.object);
    this.detail.ariaLabel = `Chosen: ${this.detail.querySelector(".moo-strong")?.textContent ?? place.target}`;
    if (place !== this.scrolledFor) this.detail.scrollTop = 0;
    this.scrolledFor = place;
    const line = this.detail.querySelector(`[data-line="${place.line}"].moo-row`);
    line?.setAttribute("aria-current", "true");
    line?.scrollIntoView({ block: "nearest" });
    return opened;
  }

  private actions(channel: Channel, place: Place, { isVerb, cell, file }: Opened): HTMLElement[] {
    const notebook = channel.notebook;
    const attempt = (work: () => Promise<void>) => () =>
      work().catch((error) => (this.notice.textContent = messageOf(error)));
    if (file)
      return [
        button(
          "Open its file",
          file.path,
          attempt(() => openFile(this.app, notebook, file.path, file.line)),
        ),
      ];
    const edit = async () => {
      const own = notebook.content.widgets.find((each) => textOf(each) === cell?.text);
      this.app.shell.activateById(notebook.id);
      if (own && cell) await goTo(notebook, own, cell.line);
      else await openForEditing(notebook, await channel.ask("edit", { target: place.target }));
    };
    return isVerb ? [button("Edit in a cell", "Go to the cell that wrote this verb, or make one", attempt(edit))] : [];
  }
}
