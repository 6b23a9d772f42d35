// Making elements. Text is always set as text; only `markup` takes HTML, and only the kernel's.

type Child = Node | string;

export function element<K extends keyof HTMLElementTagNameMap>(
  tag: K,
  attributes: Record<string, string> = {},
  ...children: Child[]
): HTMLElementTagNameMap[K] {
  const made = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, value);
  made.append(...children);
  return made;
}

export function button(label: string, title: string, action: () => unknown): HTMLButtonElement {
  const made = element("button", { type: "button", class: "moo-button", title }, label);
  made.addEventListener("click", () => void action());
  return made;
}

/** The kernel has escaped all of the world's text in `html`. */
export function markup(html: string): DocumentFragment {
  return document.createRange().createContextualFragment(html);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

const drawn = new WeakMap<Element, string>();

/** Leaves `node` alone if it already shows `state`, so that its focus, folds and filters stay as they are. */
export function redraw(node: Element, state: string, content: () => (Node | string)[]): boolean {
  if (drawn.get(node) === state) return false;
  drawn.set(node, state);
  node.replaceChildren(...content());
  return true;
}

export function empty(node: Element): void {
  drawn.delete(node);
  node.replaceChildren();
}

/** Keeps JupyterLab's shortcuts, such as Enter and the arrows in command mode, off a control's own keys. */
export function keepKeys(node: HTMLElement): void {
  node.dataset.lmSuppressShortcuts = "true";
}

/** An element of a view, which is brought to life once, when it first enters the page. */
export abstract class LiveElement extends HTMLElement {
  private isAlive = false;

  connectedCallback(): void {
    if (this.isAlive) return;
    this.isAlive = true;
    this.enliven();
  }

  protected abstract enliven(): void;
}
