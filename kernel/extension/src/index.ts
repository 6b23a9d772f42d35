// The plugins. All that they know of MOO comes from the kernel, or from words.json.

import { EditorView } from "@codemirror/view";
import { ILayoutRestorer, type JupyterFrontEnd, type JupyterFrontEndPlugin } from "@jupyterlab/application";
import { Dialog, ICommandPalette, showDialog } from "@jupyterlab/apputils";
import { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry } from "@jupyterlab/codemirror";
import { ICompletionProviderManager } from "@jupyterlab/completer";
import { INotebookTracker, NotebookActions, type NotebookPanel } from "@jupyterlab/notebook";
import { IRenderMimeRegistry } from "@jupyterlab/rendermime";
import type { KernelMessage } from "@jupyterlab/services";
import { LabIcon } from "@jupyterlab/ui-components";

import { cellAround, goTo, openFile, openForEditing, textOf } from "./cells";
import { Channel } from "./channel";
import { MooCompleter } from "./completion";
import { markup } from "./dom";
import { editing, isMoo, toggleComments } from "./editing";
import { moo } from "./language";
import { MapElement } from "./map";
import { PlayElement } from "./play";
import { LinkElement, SectionElement, TableElement, TreeElement } from "./views";
import { WorldPanel } from "./world-panel";

const STDERR = "application/vnd.jupyter.stderr";
const MOST_FAILURES = 500;

const icon = new LabIcon({
  name: "moolab:world",
  svgstr: `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 24 24" width="16"><g class="jp-icon3" stroke="#616161"
    stroke-width="1.8" style="fill:none"><circle cx="12" cy="12" r="9"/><ellipse cx="12" cy="12" rx="4" ry="9"/>
    <path d="M3 12h18"/></g></svg>`,
});

const languagePlugin: JupyterFrontEndPlugin<void> = {
  id: "moolab:language",
  description: "Highlights, indents, checks and completes MOO.",
  autoStart: true,
  requires: [IEditorLanguageRegistry, IEditorExtensionRegistry],
  optional: [ICompletionProviderManager],
  activate(
    app,
    languages: IEditorLanguageRegistry,
    extensions: IEditorExtensionRegistry,
    completion: ICompletionProviderManager | null,
  ) {
    const names = { name: "moo", displayName: "MOO" };
    languages.addLanguage({ ...names, mime: "text/x-moo", extensions: ["moo"], support: moo });
    app.docRegistry.addFileType({ ...names, mimeTypes: ["text/x-moo"], extensions: [".moo"], icon });
    extensions.addExtension({
      name: "moolab:editing",
      factory: ({ model, inline }) =>
        inline ? EditorExtensionRegistry.createImmutableExtension(editing(model.sharedModel.getSource())) : null,
    });
    completion?.registerProvider(new MooCompleter());
    // Ahead of JupyterLab's own shortcut, which listens on the document.
    window.addEventListener(
      "keydown",
      (event) => {
        if (event.key !== "/" || !(event.ctrlKey || event.metaKey) || !(event.target instanceof HTMLElement)) return;
        const editor = event.target.closest<HTMLElement>(".cm-editor");
        const view = editor && EditorView.findFromDOM(editor);
        if (!view || !isMoo(view.state)) return;
        event.preventDefault();
        event.stopPropagation();
        toggleComments(view);
      },
      true,
    );
  },
};

/** Jupyter's error messages hold only text. This draws one as the kernel's HTML, if that came over the comm. */
function drawFailures(rendermime: IRenderMimeRegistry, failures: Map<string, string>): void {
  const plain = rendermime.getFactory(STDERR);
  if (!plain) return;
  const createRenderer: typeof plain.createRenderer = (options) => {
    const renderer = plain.createRenderer(options);
    const renderPlainly = renderer.renderModel.bind(renderer);
    renderer.renderModel = async (model) => {
      const html = failures.get(String(model.data[STDERR]));
      if (html === undefined) return renderPlainly(model);
      renderer.node.replaceChildren(markup(html));
    };
    return renderer;
  };
  rendermime.addFactory({ ...plain, mimeTypes: [STDERR], createRenderer });
}

/** A link to a line goes to the cell or file that has it. Any other link opens in the world panel. */
async function follow(
  app: JupyterFrontEnd,
  channel: Channel,
  link: HTMLElement,
  show: (target: string, line: number) => void,
): Promise<void> {
  const notebook = channel.notebook;
  const { target, source = "" } = link.dataset;
  const [line, cellLine] = [Number(link.dataset.line ?? 0), Number(link.dataset.cellLine ?? 0)];
  const cells = notebook.content.widgets;
  const opened = target && line ? await channel.ask("open", { target, line }).catch(() => null) : null;
  if (opened?.file) return openFile(app, notebook, opened.file.path, opened.file.line);
  const written = opened?.cell && cells.find((cell) => textOf(cell) === opened.cell!.text);
  if (written) return goTo(notebook, written, opened.cell!.line);
  // The cell may have been edited since, so any with that text on that line will do.
  const candidates = cellLine && source ? [cellAround(notebook, link), ...cells] : [];
  const cell = candidates.find((each) => each && textOf(each).split("\n")[cellLine - 1]?.trim().startsWith(source));
  if (cell) return goTo(notebook, cell, cellLine);
  if (target) show(target, line);
}

/** A view can have hundreds of links, so Escape goes back to its cell, where the notebook's own keys work. */
function leaveView(event: KeyboardEvent): void {
  const target = event.target as Element;
  if (event.key !== "Escape" || event.defaultPrevented || (target instanceof HTMLInputElement && target.value)) return;
  target.closest(".moo-view")?.closest<HTMLElement>(".jp-Cell")?.focus({ preventScroll: true });
}

/** After a reload, a cell may still be waiting for an answer from the page that is gone. */
async function offerToAnswer(notebook: NotebookPanel): Promise<void> {
  const kernel = notebook.sessionContext.session?.kernel;
  if (!kernel || !(await kernel.spec)?.metadata?.debugger) return;
  const reply = await kernel.requestDebug({ type: "request", seq: 0, command: "question" }).done;
  const { prompt, client } = (reply.content.body ?? {}) as { prompt?: string; client?: string };
  if (prompt === undefined || client === kernel.clientId) return;
  const isDebugger = prompt.startsWith("debug>");
  const { button } = await showDialog({
    title: "A cell is waiting for an answer",
    body: `${notebook.title.label} is at the prompt "${prompt.trim()}", which was opened in another page or before a reload. No other cell can run until it is answered.`,
    buttons: [
      Dialog.cancelButton({ label: "Leave it" }),
      ...(isDebugger ? [Dialog.okButton({ label: "Let it run on", actions: ["continue"] })] : []),
      Dialog.warnButton({ label: "Stop the cell" }),
    ],
  });
  // The kernel takes Ctrl-D to mean that no one is there, and stops no more in this cell.
  const header = reply.header as unknown as KernelMessage.IInputReplyMsg["parent_header"];
  if (button.actions.includes("continue")) kernel.sendInputReply({ status: "ok", value: "\x04" }, header);
  else if (button.accept) await kernel.interrupt();
}

const livePlugin: JupyterFrontEndPlugin<void> = {
  id: "moolab:live",
  description: "Players' terminals, the world panel, and live views.",
  autoStart: true,
  requires: [INotebookTracker, IRenderMimeRegistry],
  optional: [ILayoutRestorer, ICommandPalette],
  activate(
    app,
    notebooks: INotebookTracker,
    rendermime: IRenderMimeRegistry,
    restorer: ILayoutRestorer | null,
    palette: ICommandPalette | null,
  ) {
    const elements = {
      link: LinkElement,
      section: SectionElement,
      table: TableElement,
      tree: TreeElement,
      map: MapElement,
      play: PlayElement,
    };
    for (const [name, kind] of Object.entries(elements)) customElements.define(`moo-${name}`, kind);
    const failures = new Map<string, string>();
    drawFailures(rendermime, failures);

    const panel = new WorldPanel(app);
    Object.assign(panel.title, { icon, caption: "MOO World" });
    app.shell.add(panel, "left", { rank: 250 });
    restorer?.add(panel, panel.id);
    const reveal = () => {
      panel.follow(Channel.of(notebooks.currentWidget));
      // Notebook 7's side panel stays shut unless it is told to open.
      (app.shell as { expandLeft?(id?: string): void }).expandLeft?.(panel.id);
      app.shell.activateById(panel.id);
    };
    app.commands.addCommand("moolab:show-world", { label: "Show the MOO World", execute: reveal });
    palette?.addItem({ command: "moolab:show-world", category: "MOO" });

    const edits = new WeakMap<object, string>(); // By notebook: the cell that its running cell has asked for.
    notebooks.widgetAdded.connect((_, notebook) => {
      const channel = new Channel(notebook);
      channel.news.connect((_, news) => {
        if (news.event === "opened") {
          notebook.node.querySelectorAll<LinkElement>("moo-link").forEach((link) => link.connectedCallback());
          offerToAnswer(notebook).catch(console.warn);
        } else if (news.event === "edit") edits.set(notebook.content, news.text);
        else if (news.event === "file") void openFile(app, notebook, news.path, news.line);
        else if (news.event === "failure") {
          failures.set(news.traceback, news.html);
          if (failures.size > MOST_FAILURES) failures.delete(failures.keys().next().value!);
        }
      });
      notebook.node.addEventListener("moo-follow", (event) => {
        void follow(app, channel, event.target as HTMLElement, (target, line) => {
          reveal();
          void panel.choose(target, line, true);
        });
      });
      notebook.node.addEventListener("keydown", leaveView);
      if (notebook === notebooks.currentWidget) panel.follow(channel);
    });
    notebooks.currentChanged.connect((_, notebook) => panel.follow(Channel.of(notebook)));
    // The debugger would show a verb whose cell has been edited or deleted as a file that is named by a hash.
    const told = new WeakMap<object, string>();
    NotebookActions.executionScheduled.connect((_, { notebook }) => {
      const channel = Channel.of(notebook.parent as NotebookPanel);
      if (!channel?.isOpen || !channel.notebook.node.hasAttribute("data-jp-debugger")) return;
      const texts = notebook.widgets.map(textOf);
      if (told.get(channel) !== JSON.stringify(texts)) channel.ask("cells", { texts }).catch(console.warn);
      told.set(channel, JSON.stringify(texts));
    });
    NotebookActions.executed.connect((_, { notebook, cell }) => {
      const text = edits.get(notebook);
      const made = notebook.widgets[notebook.widgets.indexOf(cell) + 1];
      edits.delete(notebook);
      if (made && textOf(made) === text) void openForEditing(notebook.parent as NotebookPanel, text, made);
    });
  },
};

export default [languagePlugin, livePlugin];
