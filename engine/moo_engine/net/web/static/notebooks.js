const LOOK_MILLISECONDS = 1500;
const NO_ANSWER = "The server does not answer. Your work is safe in this browser; try again soon.";
const frame = document.getElementById("site");
const button = document.getElementById("hand-in");
const status = document.getElementById("status");
const reported = new Map();
let isSending = false;
const notebookIn = (panel) => (panel?.context?.isReady && panel.context.path.endsWith(".ipynb") ? panel.context : null);
const post = (page, name, body) => fetch(`${page}?name=${encodeURIComponent(name)}&player=${button.dataset.player}`, { method: "POST", body });
function say(text, isGood) {
    [status.textContent, status.className] = [text, isGood ? "passed" : "problem"];
}
async function reason(answer) {
    if (answer.headers.get("Content-Type")?.startsWith("text/plain"))
        return (await answer.text()).slice(0, 300);
    return answer.status === 413 ? "It is too large for the server's proxy. Clear the longest outputs, or tell your teacher." : NO_ANSWER;
}
async function handIn(lab, mostBytes) {
    const notebook = notebookIn(lab.shell.currentWidget);
    if (!notebook || isSending)
        return;
    const body = JSON.stringify(notebook.model.toJSON(), null, 1);
    if (new Blob([body]).size > mostBytes)
        return say(`Not handed in: the limit is ${mostBytes / 1e6} MB. Clear the longest outputs.`, false);
    isSending = true;
    say("Sending…", true);
    try {
        const answer = await post("hand-in", notebook.path, body);
        if (!answer.ok)
            return say(`Not handed in. ${await reason(answer)}`, false);
        say(`${notebook.path} arrived at ${new Date((await answer.json()).time).toLocaleTimeString()}.`, true);
    }
    catch {
        say(`Not handed in. ${NO_ANSWER}`, false);
    }
    finally {
        isSending = false;
    }
}
async function look(lab) {
    const notebook = notebookIn(lab.shell.currentWidget);
    if (button)
        button.disabled = !notebook;
    if (!notebook)
        return;
    if (notebook.model.dirty)
        await notebook.save();
    const run = notebook.model.toJSON().cells.filter((cell) => cell.metadata.nbgrader?.grade && cell.execution_count);
    const results = run.map((cell) => [cell.metadata.nbgrader.grade_id, !cell.outputs?.some((each) => each.output_type === "error")]);
    const body = JSON.stringify(Object.fromEntries(results));
    if (button && run.length && reported.get(notebook.path) !== body && (await post("progress", notebook.path, body)).ok) {
        reported.set(notebook.path, body);
    }
}
const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const current = () => frame.contentWindow?.jupyterapp;
button?.addEventListener("click", () => current() && handIn(current(), Number(button.dataset.mostBytes)));
while (!current())
    await pause(200);
await current().restored;
for (;;) {
    if (current())
        await look(current()).catch(() => null);
    await pause(LOOK_MILLISECONDS);
}
export {};
