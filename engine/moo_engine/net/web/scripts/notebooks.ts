// The bar above the notebooks: Hand in, and telling the server which checks have passed.

interface Cell {
  metadata: { nbgrader?: { grade?: boolean; grade_id: string } };
  execution_count?: number | null;
  outputs?: { output_type: string }[];
}
interface Panel {
  context?: { path: string; isReady: boolean; save(): Promise<void>; model: { dirty: boolean; toJSON(): { cells: Cell[] } } };
}
interface Lab {
  restored: Promise<void>;
  shell: { currentWidget: Panel | null };
}

const LOOK_MILLISECONDS = 1500;
const NO_ANSWER = "The server does not answer. Your work is safe in this browser; try again soon.";
const frame = document.getElementById("site") as HTMLIFrameElement;
const button = document.getElementById("hand-in") as HTMLButtonElement | null;
const status = document.getElementById("status")!;
const reported = new Map<string, string>();
let isSending = false;

const notebookIn = (panel: Panel | null) => (panel?.context?.isReady && panel.context.path.endsWith(".ipynb") ? panel.context : null);
const post = (page: string, name: string, body: string) =>
  fetch(`${page}?name=${encodeURIComponent(name)}&player=${button!.dataset.player}`, { method: "POST", body });

function say(text: string, isGood: boolean): void {
  [status.textContent, status.className] = [text, isGood ? "passed" : "problem"];
}

// A proxy answers with a page of its own, which is no use to a student.
async function reason(answer: Response): Promise<string> {
  if (answer.headers.get("Content-Type")?.startsWith("text/plain")) return (await answer.text()).slice(0, 300);
  return answer.status === 413 ? "It is too large for the server's proxy. Clear the longest outputs, or tell your teacher." : NO_ANSWER;
}

async function handIn(lab: Lab, mostBytes: number): Promise<void> {
  const notebook = notebookIn(lab.shell.currentWidget);
  if (!notebook || isSending) return;
  const body = JSON.stringify(notebook.model.toJSON(), null, 1);
  if (new Blob([body]).size > mostBytes) return say(`Not handed in: the limit is ${mostBytes / 1e6} MB. Clear the longest outputs.`, false);
  isSending = true;
  say("Sending…", true);
  try {
    const answer = await post("hand-in", notebook.path, body);
    if (!answer.ok) return say(`Not handed in. ${await reason(answer)}`, false);
    say(`${notebook.path} arrived at ${new Date((await answer.json()).time).toLocaleTimeString()}.`, true);
  } catch {
    say(`Not handed in. ${NO_ANSWER}`, false);
  } finally {
    isSending = false;
  }
}

async function look(lab: Lab): Promise<void> {
  const notebook = notebookIn(lab.shell.currentWidget);
  if (button) button.disabled = !notebook;
  if (!notebook) return;
  if (notebook.model.dirty) await notebook.save(); // A student may leave for another page at any moment.
  const run = notebook.model.toJSON().cells.filter((cell) => cell.metadata.nbgrader?.grade && cell.execution_count);
  const results = run.map((cell) => [cell.metadata.nbgrader!.grade_id, !cell.outputs?.some((each) => each.output_type === "error")]);
  const body = JSON.stringify(Object.fromEntries(results));
  if (button && run.length && reported.get(notebook.path) !== body && (await post("progress", notebook.path, body)).ok) {
    reported.set(notebook.path, body);
  }
}

const pause = (milliseconds: number) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const current = () => (frame.contentWindow as { jupyterapp?: Lab } | null)?.jupyterapp;

button?.addEventListener("click", () => current() && handIn(current()!, Number(button.dataset.mostBytes)));
while (!current()) await pause(200);
await current()!.restored;
for (;;) {
  if (current()) await look(current()!).catch(() => null); // The server is away, so try again later.
  await pause(LOOK_MILLISECONDS);
}
