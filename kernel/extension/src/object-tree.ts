// The world panel's tree of objects. A branch is fetched when it is opened, a page at a time.

import type { Channel, Row } from "./channel";
import { element, empty, redraw } from "./dom";

const PAGE = 100;

export class ObjectTree {
  readonly node = element("ul", { class: "moo-objects", role: "tree", "aria-label": "Objects" });
  by = "parent";
  private chosen = "";
  /** For each open branch, how many rows it shows. The top is "". */
  private open = new Map([["", PAGE]]);
  private drawings = 0;

  constructor(
    private readonly channel: () => Channel | undefined,
    private readonly choose: (id: string) => void,
  ) {
    this.node.addEventListener("click", (event) => {
      const target = event.target as HTMLElement;
      const item = target.closest("li");
      if (item) this.press(item, target.classList.contains("moo-fold"));
    });
    this.node.addEventListener("focusin", (event) => this.setTabStop(event.target));
    this.node.addEventListener("keydown", (event) => this.navigate(event));
  }

  reset(by = this.by): void {
    this.by = by;
    this.open = new Map([["", PAGE]]);
  }

  mark(id: string): void {
    this.chosen = id;
    for (const item of this.items()) item.setAttribute("aria-selected", String(item.dataset.id === id));
    this.setTabStop(this.node.querySelector("li:focus") ?? this.node.querySelector("[aria-selected=true]"));
  }

  /** Opens the branches that hold the chosen object, and scrolls to it. */
  async reveal(above: string[]): Promise<void> {
    for (const id of above) this.open.set(id, this.open.get(id) || PAGE);
    await this.draw();
    this.node.querySelector("[aria-selected=true]")?.scrollIntoView({ block: "nearest" });
  }

  async draw(): Promise<void> {
    const drawing = ++this.drawings;
    const items = await this.branch("", 1);
    if (drawing !== this.drawings) return;
    const focused = this.items().findIndex((item) => item === document.activeElement);
    if (!redraw(this.node, items.map((item) => item.outerHTML).join(""), () => items)) return;
    this.mark(this.chosen);
    if (focused >= 0) items[Math.min(focused, items.length - 1)]?.focus();
  }

  private setTabStop(stop: EventTarget | null): void {
    this.items().forEach((item, place) => (item.tabIndex = (stop ? item === stop : place === 0) ? 0 : -1));
  }

  private items(): HTMLLIElement[] {
    return [...this.node.querySelectorAll("li")];
  }

  private async branch(under: string, level: number): Promise<HTMLLIElement[]> {
    const open = this.open;
    const most = open.get(under);
    const answer = most && (await this.channel()?.ask("branch", { by: this.by, under, most }));
    if (!answer || open !== this.open) return []; // It has been arranged otherwise meanwhile.
    const { rows, total } = answer;
    if (!under && this.open.size === 1 && rows[0]?.count) this.open.set(rows[0].id, PAGE);
    const below = await Promise.all(rows.map((row) => (row.count ? this.branch(row.id, level + 1) : [])));
    const items = rows.flatMap((row, place) => [
      Object.assign(this.item(row, level), { ariaPosInSet: String(place + 1), ariaSetSize: String(total) }),
      ...below[place],
    ]);
    if (total > rows.length) {
      const more = this.bare(
        level,
        element("span", { class: "moo-hint" }, `${(total - rows.length).toLocaleString()} more…`),
      );
      more.dataset.more = under;
      items.push(more);
    }
    return items;
  }

  private bare(level: number, ...content: (Node | string)[]): HTMLLIElement {
    const attributes = {
      role: "treeitem",
      tabindex: "-1",
      "aria-level": String(level),
      style: `--level: ${level - 1}`,
    };
    return element("li", attributes, element("span", { class: "moo-fold", "aria-hidden": "true" }), ...content);
  }

  private item(row: Row, level: number): HTMLLIElement {
    const note = ` ${row.alias && row.alias !== row.name ? row.alias : row.id}${row.count ? ` · ${row.count.toLocaleString()}` : ""}`;
    const item = this.bare(level, row.name, element("span", { class: "moo-dim" }, note));
    if (row.isChanged)
      item.append(element("span", { class: "moo-warning", role: "img", "aria-label": "changed" }, " ●"));
    if (row.count) item.setAttribute("aria-expanded", String(Boolean(this.open.get(row.id))));
    item.dataset.id = row.id;
    item.title = `${row.name} (${row.id})`;
    return item;
  }

  private press(item: HTMLLIElement, toggles: boolean): void {
    const { id = "", more } = item.dataset;
    if (more !== undefined) this.open.set(more, this.open.get(more)! + PAGE);
    else if (toggles && item.hasAttribute("aria-expanded")) this.open.set(id, this.open.get(id) ? 0 : PAGE);
    else return this.choose(id);
    this.draw().catch(() => empty(this.node));
  }

  private navigate(event: KeyboardEvent): void {
    const items = this.items();
    const item = event.target as HTMLLIElement;
    const [place, expanded] = [items.indexOf(item), item.getAttribute("aria-expanded")];
    const level = (each: Element) => Number(each.getAttribute("aria-level"));
    const moves: Record<string, number | undefined> = {
      ArrowDown: place + 1,
      ArrowUp: place - 1,
      ArrowRight: expanded ? place + 1 : place,
      ArrowLeft: items.findLastIndex((each, index) => index < place && level(each) < level(item)),
      Home: 0,
      End: items.length - 1,
    };
    const move = moves[event.key];
    if (event.key === "Enter" || event.key === " ") this.press(item, false);
    else if (expanded && event.key === (expanded === "true" ? "ArrowLeft" : "ArrowRight")) this.press(item, true);
    else if (move === undefined) return;
    else items[move]?.focus();
    event.preventDefault();
  }
}
