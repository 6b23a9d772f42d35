// Brings the kernel's tables, trees and sections to life. They need no kernel.

import { element, keepKeys, LiveElement } from "./dom";

const FEWEST_FILTERED = 10;
const order = new Intl.Collator(undefined, { numeric: true, sensitivity: "base" });

function compare(one: string, other: string): number {
  const [a, b] = [one, other].map((text) => Number(text.replace(/[,%]/g, "")));
  return one && other && !isNaN(a) && !isNaN(b) ? a - b : order.compare(one, other);
}

export class TableElement extends LiveElement {
  protected enliven(): void {
    const table = this.querySelector("table");
    // A very long table has a middle of plain text, and so cannot be sorted.
    if (!table || this.querySelector(":scope > details > pre")) return;
    const rows = [...this.querySelectorAll("tr")].filter((row) => !row.querySelector("th"));
    const body = table.tBodies[0];
    body.append(...rows);
    const scroller = element("div", { class: "moo-scroller" }, table);
    this.replaceChildren(...(rows.length >= FEWEST_FILTERED ? this.filterOf(rows) : []), scroller);
    this.stackWhenNarrow(table);
    if (rows.length < 2) return;
    const headings = [...table.querySelectorAll("th")];
    headings.forEach((heading) => {
      const sorter = element("button", { type: "button", class: "moo-sorter", title: "Sort" }, ...heading.childNodes);
      keepKeys(sorter);
      heading.append(sorter);
      heading.scope = "col";
      sorter.addEventListener("click", () => {
        const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
        headings.forEach((each) => each.removeAttribute("aria-sort"));
        heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
        const text = (row: HTMLTableRowElement) => row.cells[heading.cellIndex]?.textContent?.trim() ?? "";
        body.append(...rows.toSorted((one, other) => sign * compare(text(one), text(other))));
      });
    });
  }

  /** Where its columns do not fit side by side, each row runs on as a line of text does. */
  private stackWhenNarrow(table: HTMLTableElement): void {
    // Browsers take a table that is not drawn as one to be none.
    const roles = { tr: "row", th: "columnheader", td: "cell" };
    table.role = "table";
    for (const [tag, role] of Object.entries(roles)) table.querySelectorAll(tag).forEach((part) => (part.role = role));
    let measured = 0;
    new ResizeObserver(([{ contentRect }]) => {
      if (!contentRect.width || contentRect.width === measured) return;
      measured = contentRect.width;
      requestAnimationFrame(() => {
        this.classList.remove("moo-stacked");
        this.classList.toggle("moo-stacked", table.offsetWidth > table.parentElement!.clientWidth + 1);
      });
    }).observe(this);
  }

  private filterOf(rows: HTMLTableRowElement[]): HTMLElement[] {
    const label = `Filter ${rows.length} rows`;
    const filter = element("input", { type: "search", class: "moo-field", placeholder: label, "aria-label": label });
    const count = element("span", { class: "moo-dim moo-count", role: "status" });
    keepKeys(filter);
    filter.addEventListener("input", () => {
      const wanted = filter.value.toLowerCase();
      for (const row of rows) row.hidden = !row.textContent?.toLowerCase().includes(wanted);
      count.textContent = wanted && `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
    });
    return [filter, count];
  }
}

export class TreeElement extends LiveElement {
  protected enliven(): void {
    if (this.querySelector(".moo-fold")) return; // It is a copy of one that was alive.
    const rows = [...this.querySelectorAll<HTMLElement>(".moo-row")];
    const depths = rows.map((row) => Number(row.dataset.depth));
    const folded = new Set<number>();
    const draw = () => {
      let limit = Infinity;
      rows.forEach((row, place) => {
        row.hidden = depths[place] > limit;
        if (!row.hidden) limit = folded.has(place) ? depths[place] : Infinity;
      });
    };
    rows.forEach((row, place) => {
      // A screen reader is told each row's level, and spared the lines that draw it.
      row.parentElement!.role = "list";
      Object.assign(row, { role: "listitem", ariaLevel: String(depths[place] + 1) });
      const trunk = row.firstChild;
      if (depths[place] && trunk?.textContent) {
        const lines = /^[ │├└─]*/.exec(trunk.textContent)![0];
        const first = trunk.firstChild ?? trunk;
        first.textContent = first.textContent!.slice(lines.length);
        row.prepend(element("span", { class: "moo-dim", "aria-hidden": "true" }, lines));
      }
      if (!(depths[place + 1] > depths[place])) return;
      const label = row.textContent?.replace(/[│├└─]/g, "").trim() ?? "";
      row.prepend(
        foldButton(label, true, (isOpen) => {
          if (isOpen) folded.delete(place);
          else folded.add(place);
          draw();
        }),
      );
    });
  }
}

function foldButton(label: string, isOpen: boolean, toggled: (isOpen: boolean) => void): HTMLButtonElement {
  const fold = element("button", { type: "button", class: "moo-fold", "aria-label": label.slice(0, 80) });
  fold.ariaExpanded = String(isOpen);
  keepKeys(fold);
  fold.addEventListener("click", () => {
    fold.ariaExpanded = String((isOpen = !isOpen));
    toggled(isOpen);
  });
  return fold;
}

/** A fold whose title has links. A screen reader finds none inside a `summary`, so the title is moved out of it. */
export class SectionElement extends LiveElement {
  protected enliven(): void {
    const details = this.querySelector("details");
    const summary = details?.querySelector("summary");
    if (!details || !summary || summary.hidden) return;
    const fold = foldButton(summary.textContent ?? "", details.open, (isOpen) => (details.open = isOpen));
    const title = element("span", {}, ...summary.childNodes);
    title.addEventListener("click", () => getSelection()?.isCollapsed && fold.click());
    summary.hidden = true;
    this.prepend(element("div", { class: "moo-title" }, fold, title));
  }
}

/** Raises a `moo-follow` event, which the notebook or the world panel answers. */
export class LinkElement extends HTMLElement {
  connectedCallback(): void {
    if (this.hasAttribute("role") || this.closest("summary") || !this.closest(".moo-notebook, .moo-world")) return;
    this.setAttribute("role", "link");
    this.tabIndex = 0;
    keepKeys(this);
    followable(this);
  }
}

export function followable(node: HTMLElement | SVGElement): void {
  const follow = (event: Event) => {
    event.preventDefault(); // It may be in the title of a fold.
    event.stopPropagation();
    node.dispatchEvent(new CustomEvent("moo-follow", { bubbles: true }));
  };
  node.addEventListener("click", follow);
  node.addEventListener("keydown", (event) => (event as KeyboardEvent).key === "Enter" && follow(event));
}
