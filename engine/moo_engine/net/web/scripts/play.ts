// The page to play in: a terminal on a WebSocket.

import { Painter } from "./colours.js";

const MOST_LINES = 5000, MOST_KEPT = 500, MOST_BYTES = 1_000_000;
const ENDED = 4000; // The world closed the connection. Opening another might cut off the tab that took over.
const IAC = 255, WONT = 252, WILL = 251, SB = 250, SE = 240, ECHO = 1; // Telnet's, which some worlds send.
// The password of these commands is neither shown nor kept.
const WITH_PASSWORD = /^(\s*(?:(?:co(?:n|nn|nne|nnec|nnect)?|cr(?:e|ea|eat|eate)?)\s+(?:"[^"]*"|\S+)|@password|@newpassword\s+\S+)\s+)\S.*/i;

const byId = <T extends HTMLElement>(id: string) => document.getElementById(id) as T;
const log = byId("log"), status = byId("status"), reconnect = byId("reconnect");
const line = byId<HTMLTextAreaElement>("line"), secret = byId<HTMLInputElement>("secret");
const login = byId<HTMLFormElement>("login") as HTMLFormElement | null;

// Scrollback and history last through a reload and a visit to another page, in this tab and for this player only.
type Kind = "seen" | "typed" | "note";
const storageKey = `moolab ${location.pathname}`;
const stored = JSON.parse(sessionStorage.getItem(storageKey) ?? "null");
const kept: { user?: string; lines: [Kind, string][]; history: string[] } =
  stored && stored.user === log.dataset.user ? stored : { user: log.dataset.user, lines: [], history: [] };

const painter = new Painter();
let socket: WebSocket, failures = 0, retry = 0;
let unfinished = "", prompt: HTMLElement | null = null; // A line that has no end yet.
let logHeight = log.clientHeight, undrawn: [Kind, string][] | null = null;
let place = kept.history.length, draft = "";
let greeting: string | null = null; // The line that logs in again after a lost connection. It is only in memory.

function row(kind: Kind, text: string, colours = painter): HTMLElement {
  const element = Object.assign(document.createElement("div"), { className: kind });
  element.append(...(kind === "seen" ? colours.paint(text) : [text]));
  return log.appendChild(element);
}

const isAtEnd = () => log.scrollHeight - log.scrollTop - logHeight < 40;

// The last line stays in sight when the log shrinks, as when a phone's keyboard opens.
function noticeResize(): void {
  if (log.clientHeight < logHeight && isAtEnd()) log.scrollTop = log.scrollHeight;
  logHeight = log.clientHeight;
}

// Laying out a full log is slow, and a paste brings a message for each line. So lines are drawn once a frame.
function show(lines: [Kind, string][]): void {
  if (!undrawn) requestAnimationFrame(draw);
  undrawn = [...(undrawn ?? []), ...lines].slice(-MOST_LINES);
  kept.lines = [...kept.lines, ...lines].slice(-MOST_KEPT);
}

function draw(): void {
  noticeResize();
  const follows = isAtEnd();
  prompt?.remove();
  for (const [kind, text] of undrawn ?? []) row(kind, text);
  undrawn = null;
  prompt = unfinished ? row("seen", unfinished, painter.copy()) : null;
  for (let extra = log.childElementCount - MOST_LINES; extra > 0; extra--) log.firstElementChild?.remove();
  if (follows) log.scrollTop = log.scrollHeight;
}

function hideTyping(hides: boolean): void {
  if (line.hidden === hides) return;
  [line.hidden, secret.hidden] = [hides, !hides];
  (hides ? secret : line).focus();
}

function endOfCommand(bytes: Uint8Array, at: number): number {
  if (bytes[at + 1] !== SB) return at + (bytes[at + 1] >= WILL && bytes[at + 1] !== IAC ? 3 : 2);
  return bytes.findIndex((byte, place) => place > at && byte === SE && bytes[place - 1] === IAC) + 1 || bytes.length;
}

function receive(bytes: Uint8Array, decoder: TextDecoder): void {
  for (let at; (at = bytes.indexOf(IAC)) >= 0; bytes = bytes.subarray(endOfCommand(bytes, at))) {
    unfinished += decoder.decode(bytes.subarray(0, at), { stream: true });
    if ([WILL, WONT].includes(bytes[at + 1]) && bytes[at + 2] === ECHO) hideTyping(bytes[at + 1] === WILL);
  }
  const lines = (unfinished + decoder.decode(bytes, { stream: true })).split(/\r?\n/);
  unfinished = lines.pop()!.slice(-MOST_BYTES);
  if (login && lines.some((text) => /^\*\*\* (Connected|Created|Redirecting old)/.test(text))) {
    login.hidden = true;
    line.focus();
  }
  show(lines.map((text) => ["seen", text]));
}

function connect(): void {
  clearTimeout(retry);
  if (socket && socket.readyState <= WebSocket.OPEN) return;
  const decoder = new TextDecoder();
  [status.textContent, reconnect.hidden] = ["Connecting…", true];
  socket = new WebSocket(new URL("socket", location.href).href.replace(/^http/, "ws"));
  socket.binaryType = "arraybuffer";
  socket.onmessage = (event) => receive(new Uint8Array(event.data), decoder);
  socket.onopen = () => {
    [status.textContent, failures] = ["", 0];
    if (greeting) socket.send(greeting);
  };
  socket.onclose = async (event) => {
    hideTyping(false);
    if (login) login.hidden = false;
    reconnect.hidden = false;
    if (event.code === ENDED) {
      [status.textContent, greeting] = ["Disconnected.", null];
    } else {
      status.textContent = "The connection was lost. Trying again…";
      if (!failures) show([["note", event.reason || "The connection was lost."]]);
      retry = setTimeout(connect, Math.min(500 * 2 ** failures++, 5000) * (1 + Math.random()));
    }
    if ((await fetch(location.href).catch(() => null))?.redirected) location.reload(); // The login has ended.
  };
}

function send(text: string, isSecret: boolean): boolean {
  if (socket.readyState !== WebSocket.OPEN) {
    show([["note", "You are not connected, so that was not sent."]]);
    connect();
    return false;
  }
  if (new Blob([text]).size > MOST_BYTES) {
    show([["note", "That is over a megabyte, so it was not sent."]]);
    return false;
  }
  socket.send(text);
  const shown = isSecret ? ["••••"] : text.split("\n").map((each) => each.replace(WITH_PASSWORD, "$1••••"));
  const asked: [Kind, string][] = unfinished ? [["seen", unfinished]] : [];
  unfinished = "";
  show([...asked, ...shown.map((each): [Kind, string] => ["typed", each])]);
  log.scrollTop = log.scrollHeight;
  if (login && !login.hidden && /^\s*(co|cr)\w*\s+\S/i.test(text)) greeting = text.replace(/^\s*\w+/, "connect");
  if (text.trim() && shown.join("\n") === text && kept.history.at(-1) !== text) kept.history.push(text);
  kept.history = kept.history.slice(-MOST_KEPT);
  place = kept.history.length;
  return true;
}

function setLine(text: string): void {
  if (line.value !== text) line.value = text;
  line.rows = Math.min(text.split("\n").length, 10);
}

function recall(step: number): void {
  if (place === kept.history.length) draft = line.value;
  place = Math.max(0, Math.min(kept.history.length, place + step));
  setLine(kept.history[place] ?? draft);
}

function submit(event: Event): void {
  event.preventDefault();
  if (!line.hidden && send(line.value.replace(/\n$/, ""), false)) setLine("");
  else if (line.hidden && send(secret.value, true)) secret.value = "";
  (line.hidden ? secret : line).focus();
}

byId("entry").addEventListener("submit", submit);
byId("earlier").addEventListener("click", () => recall(-1));
reconnect.addEventListener("click", connect);
line.addEventListener("input", () => setLine(line.value));
line.addEventListener("keydown", (event) => {
  const above = line.value.slice(0, line.selectionStart), below = line.value.slice(line.selectionEnd);
  if (event.isComposing || event.shiftKey) return;
  if (event.key === "Enter") submit(event);
  else if (event.key === "ArrowUp" && !above.includes("\n")) recall(-1);
  else if (event.key === "ArrowDown" && !below.includes("\n")) recall(1);
  else if (event.key === "PageUp" || event.key === "PageDown") log.scrollBy(0, log.clientHeight * (event.key === "PageUp" ? -0.9 : 0.9));
  else return;
  event.preventDefault();
});
login?.addEventListener("submit", (event) => {
  event.preventDefault();
  const fields = [byId<HTMLInputElement>("name"), byId<HTMLInputElement>("password")];
  const words = fields.map(({ value }) => (/[\s"\\]/.test(value.trim()) ? JSON.stringify(value.trim()) : value.trim()));
  if (send(`connect ${words.join(" ")}`.trim(), false)) fields[1].value = "";
});
log.addEventListener("click", () => getSelection()?.isCollapsed && matchMedia("(pointer: fine)").matches && line.focus());
new ResizeObserver(noticeResize).observe(log);
addEventListener("pagehide", () => sessionStorage.setItem(storageKey, JSON.stringify(kept)));

show(kept.lines.splice(0));
connect();
