// The map: the kernel's picture, made to fit, zoom and pan, and to follow the players as they are played.

import { Channel, type News, settled } from "./channel";
import { button, element, keepKeys, LiveElement, markup, messageOf } from "./dom";
import { followable } from "./views";

const TALLEST = 520;
const SMALLEST_TEXT = 0.7; // The scale below which a room's name is hard to read.
const MOST_TAB_STOPS = 20; // More rooms would trap the Tab key. "As text" has them all.
const KEY_STEPS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

export class MapElement extends LiveElement {
  private readonly frame = element("div", {
    class: "moo-map-frame",
    tabindex: "0",
    role: "group",
    "aria-label": "Map. The arrow keys pan, plus and minus zoom, and 0 fits it.",
  });
  private picture: SVGSVGElement | null = null;
  private parts: { node: Element; source: string }[] = [];
  // A marker in a map that is out of sight draws nothing, so each map has its own.
  private readonly marker = `moo-head-${Math.random().toString(36).slice(2)}`;
  private words = element("details", {}, element("summary", { class: "moo-dim" }, "As text"));
  private hasStaleText = false;
  private view = { x: 0, y: 0, scale: 1 };
  private isFitted = true;
  // A large map takes the kernel a while, so one that is out of sight waits.
  private isStale = false;
  private isInSight = false;
  private readonly refreshSoon = settled(30, () => this.isStale && this.isInSight && this.refresh());

  protected enliven(): void {
    const tools = element(
      "div",
      { class: "moo-map-tools" },
      Object.assign(
        button("+", "Or Ctrl and the wheel", () => this.zoom(1.4)),
        { ariaLabel: "Zoom in" },
      ),
      Object.assign(
        button("−", "Or Ctrl and the wheel", () => this.zoom(1 / 1.4)),
        { ariaLabel: "Zoom out" },
      ),
      button("Fit", "Show the whole map", () => this.fit()),
      button("Players", "Go to the players", () => this.findPlayers()),
    );
    const holder = element("div", { class: "moo-map-holder" }, this.frame, tools);
    keepKeys(holder);
    const image = this.querySelector("img");
    this.prepend(holder);
    image?.remove();
    this.append((this.words = this.querySelector(":scope > details") ?? this.words));
    this.words.addEventListener("toggle", () => this.words.open && this.hasStaleText && void this.refresh());
    const bytes = image && Uint8Array.from(atob(image.src.split(",")[1]), (character) => character.charCodeAt(0));
    if (bytes) this.draw(new TextDecoder().decode(bytes));
    else void this.refresh();
    this.listen();
    new ResizeObserver(() => this.isFitted && this.fit()).observe(this);
    new IntersectionObserver((sightings) => {
      this.isInSight = sightings.at(-1)!.isIntersecting;
      this.refreshSoon();
    }).observe(this);
    Channel.around(this)?.news.connect(this.hear, this);
  }

  /** A map under a cell shows the world as it was then, until someone plays. */
  private hear(_: Channel, news: News): void {
    const isOwn = this.closest("moo-play") !== null;
    this.isStale ||= news.event === "changed" && (news.isPlay || isOwn);
    this.refreshSoon();
  }

  private async refresh(): Promise<void> {
    const [start, isOpen] = [this.dataset.start ?? "", this.words.open];
    [this.isStale, this.hasStaleText] = [false, !isOpen];
    try {
      const answer = await Channel.around(this)?.ask("map", { start, with_text: isOpen });
      if (answer) this.draw(answer.svg);
      if (answer?.text) this.words.replaceChildren(this.words.firstElementChild!, markup(answer.text));
    } catch (error) {
      if (!this.picture) this.frame.textContent = messageOf(error);
    }
  }

  /** Only the parts that differ are replaced, since laying out a large map again takes a while. */
  private draw(svg: string): void {
    const fresh = new DOMParser().parseFromString(svg, "image/svg+xml").documentElement as unknown as SVGSVGElement;
    fresh.querySelector("style")?.remove(); // Inside the page it would apply to all of it.
    const parts = [...fresh.children].map((node) => ({ node, source: node.outerHTML }));
    const isSmall = fresh.querySelectorAll(".moo-room").length <= MOST_TAB_STOPS;
    const before = this.people();
    if (parts.length === this.parts.length && fresh.getAttribute("viewBox") === this.picture?.getAttribute("viewBox")) {
      parts.forEach((part, place) => {
        if (part.source === this.parts[place].source) return;
        this.parts[place].node.replaceWith(this.enlivened(part.node, isSmall));
        this.parts[place] = part;
      });
    } else {
      for (const { node } of (this.parts = parts)) this.enlivened(node, isSmall);
      this.frame.replaceChildren((this.picture = fresh));
      if (this.isFitted) this.fit();
      else this.place();
    }
    this.walk(before);
  }

  private enlivened(part: Element, isTabStop: boolean): Element {
    if (part.matches("marker")) part.id = this.marker;
    for (const end of ["marker-start", "marker-end"])
      if (part.hasAttribute(end)) part.setAttribute(end, `url(#${this.marker})`);
    // A room's title says all that the other words do.
    for (const text of part.matches("text") ? [part] : part.querySelectorAll("text")) text.ariaHidden = "true";
    if (part.matches(".moo-room")) {
      part.role = "link";
      if (isTabStop) part.setAttribute("tabindex", "0");
      followable(part as SVGElement);
    }
    return part;
  }

  private people(): Map<string, SVGTextElement> {
    const people = [...(this.picture?.querySelectorAll<SVGTextElement>(".moo-person") ?? [])];
    return new Map(people.map((person) => [person.textContent ?? "", person]));
  }

  private walk(before: Map<string, SVGTextElement>): void {
    const duration = matchMedia("(prefers-reduced-motion: reduce)").matches ? 0 : 450;
    for (const [name, person] of this.people()) {
      const [dx, dy] = ["x", "y"].map(
        (axis) => Number((before.get(name) ?? person).getAttribute(axis)) - Number(person.getAttribute(axis)),
      );
      if (!dx && !dy) continue;
      const room = person.parentElement!;
      room.parentElement!.append(room); // So that they walk over the other rooms, and not under.
      this.keepInSight(person);
      person.animate({ transform: [`translate(${dx}px, ${dy}px)`, "none"] }, { duration, easing: "ease-in-out" });
    }
  }

  private keepInSight(person: Element): void {
    const [at, frame] = [person.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    if (at.left < frame.left || at.right > frame.right || at.top < frame.top || at.bottom > frame.bottom)
      this.centre(person);
  }

  private centre(person: Element): void {
    const [at, frame] = [person.getBoundingClientRect(), this.frame.getBoundingClientRect()];
    this.pan(frame.x + frame.width / 2 - at.x - at.width / 2, frame.y + frame.height / 2 - at.y);
  }

  private fit(): void {
    if (!this.picture || !this.frame.clientWidth) return;
    const { width, height } = this.picture.viewBox.baseVal;
    const scale = Math.min(1, (this.frame.clientWidth - 16) / width, (TALLEST - 16) / height);
    const tall = Math.max(120, height * scale + 16, scale < SMALLEST_TEXT ? 300 : 0);
    this.frame.style.height = `${tall}px`;
    this.view = { x: (this.frame.clientWidth - width * scale) / 2, y: (tall - height * scale) / 2, scale };
    this.place();
    this.isFitted = true;
  }

  private findPlayers(): void {
    const person =
      this.picture?.querySelector(".moo-person:not(.moo-dim)") ?? this.picture?.querySelector(".moo-person");
    if (!person) return;
    this.zoom(1 / this.view.scale);
    this.centre(person);
  }

  private zoom(factor: number, x = this.frame.clientWidth / 2, y = this.frame.clientHeight / 2): void {
    const scale = Math.min(3, Math.max(0.005, this.view.scale * factor));
    const ratio = scale / this.view.scale;
    this.view = { x: x - (x - this.view.x) * ratio, y: y - (y - this.view.y) * ratio, scale };
    this.place();
  }

  private pan(dx: number, dy: number): void {
    this.view.x += dx;
    this.view.y += dy;
    this.place();
  }

  private place(): void {
    const { x, y, scale } = this.view;
    this.isFitted = false;
    if (this.picture) this.picture.style.transform = `translate(${x}px, ${y}px) scale(${scale})`;
  }

  private listen(): void {
    const frame = this.frame;
    frame.addEventListener(
      "wheel",
      (event) => {
        if (!event.ctrlKey && !event.metaKey) return; // The wheel alone scrolls the notebook. A pinch comes with Ctrl.
        event.preventDefault();
        const { left, top } = frame.getBoundingClientRect();
        this.zoom(
          Math.exp(-Math.max(-40, Math.min(40, event.deltaY)) / 150),
          event.clientX - left,
          event.clientY - top,
        );
      },
      { passive: false },
    );
    frame.addEventListener("pointerdown", (down) => {
      let last = down;
      const drag = new AbortController();
      frame.addEventListener(
        "pointermove",
        (move) => {
          if (last === down && Math.hypot(move.x - down.x, move.y - down.y) < 4) return; // It may yet be a click.
          frame.setPointerCapture(move.pointerId);
          this.pan(move.x - last.x, move.y - last.y);
          last = move;
        },
        { signal: drag.signal },
      );
      for (const end of ["pointerup", "pointercancel"])
        window.addEventListener(end, () => drag.abort(), { signal: drag.signal });
    });
    frame.addEventListener("keydown", (event) => {
      const step = KEY_STEPS[event.key];
      if (event.ctrlKey || event.metaKey) return;
      if (step) this.pan(...step);
      else if ("+=-".includes(event.key)) this.zoom(event.key === "-" ? 1 / 1.4 : 1.4);
      else if (event.key === "0") this.fit();
      else return;
      event.preventDefault();
    });
  }
}
