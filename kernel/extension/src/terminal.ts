// One player's terminal: what they see, and a line to type on.

import type { Entry, Status } from "./channel";
import { button, element, markup } from "./dom";

const SCROLLBACK = 500;

export interface Player {
  type(text: string): Promise<void>;
  complete(text: string): Promise<{ start: number; matches: string[] }>;
  connect(): Promise<void>;
}

export class Terminal {
  readonly node: HTMLElement;
  private readonly log: HTMLElement;
  private readonly input: HTMLTextAreaElement;
  private readonly title: HTMLElement;
  private readonly prompt = element("span", { class: "moo-prompt", "aria-hidden": "true" }, ">");
  private readonly place = element("span", { class: "moo-dim" });
  private readonly offers = element("div", { class: "moo-offers moo-dim", role: "status" });
  private readonly connecting: HTMLButtonElement;
  private readonly history: string[] = [];
  private recalled = 0; // How far back in the history the line is. At 0 it is the draft.
  private draft = "";
  private latest = 0;
  private follows = true; // It is scrolled to its end, and stays there.

  constructor(
    readonly name: string,
    private readonly player: Player,
  ) {
    this.title = element("strong", {}, name);
    this.connecting = button("Connect", `Connect ${name}`, () => player.connect().then(() => this.focus()));
    this.log = element("div", { class: "moo-log", role: "log", tabindex: "0", "aria-label": `What ${name} sees` });
    this.input = element("textarea", {
      rows: "1",
      spellcheck: "false",
      autocapitalize: "off",
      "aria-label": `Command for ${name}`,
      "aria-description": "Tab completes, and Escape leaves.",
    });
    this.log.ariaLive = "off"; // What is read out is gathered from all the terminals.
    this.node = element(
      "section",
      { class: "moo-terminal", role: "group", "aria-label": `Terminal of ${name}` },
      element("header", { role: "none" }, this.title, this.place, this.connecting),
      this.log,
      this.offers,
      element("div", { class: "moo-entry" }, this.prompt, this.input),
    );
    this.input.addEventListener("keydown", (event) => this.press(event));
    this.input.addEventListener("input", () => this.setLine(this.input.value));
    this.log.addEventListener("scroll", () => {
      this.follows = this.log.scrollHeight - this.log.scrollTop - this.log.clientHeight < 40;
    });
    new ResizeObserver(() => this.follows && this.scrollDown()).observe(this.log);
    this.log.addEventListener("click", (event) => {
      if (getSelection()?.isCollapsed && !(event.target as Element).closest("button, textarea, summary")) this.focus();
    });
  }

  focus(): void {
    this.input.focus({ preventScroll: true });
  }

  /** `state` is missing while the player is not connected. */
  show(state: Status["players"][string]): void {
    this.node.dataset.voice = state?.voice ?? "";
    this.title.className = state ? `moo-${state.voice}` : "";
    this.place.textContent = state ? state.place : "not connected";
    this.prompt.textContent = state?.isPrompted ? "…" : ">";
    this.input.placeholder = state?.isPrompted ? "Your answer" : state ? "Type a command" : "";
    this.input.disabled = !state;
    this.connecting.hidden = Boolean(state);
  }

  clear(): void {
    this.log.replaceChildren();
    this.latest = 0;
  }

  /** Gives the words of what its player has just seen. */
  add(entries: Entry[]): string[] {
    const own = entries.filter((entry) => entry.who === this.name.toLowerCase() && entry.number > this.latest);
    if (!own.length) return [];
    const [log, words] = [this.log, [] as string[]];
    this.follows ||= own.some((entry) => entry.kind === "typed");
    this.latest = own.at(-1)!.number;
    for (const entry of own) {
      const content = entry.kind === "edit" ? this.editor(entry) : markup(entry.html ?? "");
      const said = element("div", { class: `moo-said moo-said-${entry.kind}` }, content);
      if (entry.kind === "edit") words.push(`An editor for ${entry.title}.`);
      else if (entry.kind !== "typed") words.push((said.textContent ?? "").replace(/^ *\^+$/gm, ""));
      log.append(said);
    }
    while (log.childElementCount > SCROLLBACK) log.firstElementChild!.remove();
    if (this.follows) this.scrollDown();
    return words;
  }

  scrollDown(): void {
    this.log.scrollTop = this.log.scrollHeight;
  }

  /** For text that the core has asked the client to edit. */
  private editor({ title = "", upload = "", lines = [] }: Entry): HTMLElement {
    const text = element("textarea", { rows: "8", spellcheck: "false", class: "moo-field", "aria-label": title });
    text.value = lines.join("\n");
    const send = button("Send", `Type ${upload}, and then this text`, () => {
      const body = text.value.split("\n").map((line) => (line.startsWith(".") ? `.${line}` : line));
      return this.player.type([upload, ...body, "."].join("\n"));
    });
    return element("div", {}, element("strong", {}, title), text, send);
  }

  private setLine(text: string): void {
    if (this.input.value !== text) this.input.value = text;
    this.input.rows = Math.min(8, text.split("\n").length);
    this.offers.textContent = "";
  }

  private press(event: KeyboardEvent): void {
    const text = this.input.value;
    if (event.isComposing || event.shiftKey || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key === "Enter") this.send(text);
    else if (event.key === "Tab" && text.trim())
      void this.complete(text); // On an empty line, Tab moves on as usual.
    else if (event.key === "Escape") this.log.focus();
    else if (event.key === "ArrowUp" && !text.slice(0, this.input.selectionStart).includes("\n")) this.recall(1);
    else if (event.key === "ArrowDown" && !text.slice(this.input.selectionEnd).includes("\n")) this.recall(-1);
    else return;
    event.preventDefault();
  }

  private send(text: string): void {
    if (text.trim() && text !== this.history.at(-1)) this.history.push(text);
    this.recalled = 0;
    this.setLine("");
    void this.player.type(text);
  }

  private recall(step: number): void {
    if (this.recalled === 0) this.draft = this.input.value;
    this.recalled = Math.max(0, Math.min(this.history.length, this.recalled + step));
    this.setLine(this.recalled ? this.history.at(-this.recalled)! : this.draft);
  }

  private async complete(text: string): Promise<void> {
    const { start, matches } = await this.player.complete(text);
    if (this.input.value !== text || !matches.length) return;
    let common = matches[0];
    while (!matches.every((match) => match.toLowerCase().startsWith(common.toLowerCase())))
      common = common.slice(0, -1);
    const kept = [...text].slice(0, start).join("");
    if (kept.length + common.length >= text.length) this.setLine(kept + common);
    if (matches.length > 1)
      this.offers.textContent = matches.slice(0, 30).join("  ") + (matches.length > 30 ? " …" : "");
  }
}
