/** One kernel's worker: it loads Pyodide and the engine, and hands requests to moo_kernel/site/kernel.py. */

import type { PyodideAPI } from 'pyodide';
import { Table } from './database';
import { allowDeepValues } from './deep-values';
import { Files } from './files';
import { isRaised, readText } from './flags';
import { DATA, DRIVE, type ToPage, type ToWorker } from './protocol';

const LIBRARY = '/moolab';
const CACHE = '/cache';
const SIGINT = 2;
const SIGALRM = 14;
const LOOK_MILLISECONDS = 50;
const CATCH_UP_MILLISECONDS = 100;
const STORE_MILLISECONDS = 2000;
const CACHE_MILLISECONDS = 30_000;

/** Python's bytecode, and what the engine itself caches. With them, a later start compiles nothing of the engine. */
interface Cached {
  build: string;
  files: [string, Uint8Array][];
}

const tell = (message: ToPage) => postMessage(message);

let pyodide: PyodideAPI;
let files: Files;
let kernel: any;
let keepCache: () => void;
/** The running request's flag, until it is seen to be raised. */
let stop: string | null = null;

async function load(): Promise<void> {
  const [base, build] = [new URL('..', location.href).href, location.search.slice(1)];
  const caches = new Table<Cached>(`moolab cache - ${base}`);
  const indexURL = `${base}moolab/pyodide/`;
  const env = { XDG_DATA_HOME: DATA, XDG_CACHE_HOME: CACHE, HOME: DRIVE, MOOLAB_SITE_URL: base };
  const [python, library, cached] = await Promise.all([
    startPython(indexURL, env, fetchGzipped(`${base}moolab/standard-library.bin?${build}`)),
    fetchGzipped(`${base}moolab/library.bin?${build}`).then(response => response.arrayBuffer()),
    caches.get('files').catch(() => undefined)
  ]);
  pyodide = python;
  allowDeepValues(pyodide);
  files = new Files(pyodide, [DRIVE, DATA]);
  pyodide.FS.mkdirTree(CACHE);
  files.unpack(filesIn(new Uint8Array(library)));
  if (cached?.build === build) files.unpack(cached.files);
  let count = files.count(CACHE);
  keepCache = () => {
    if (count === (count = files.count(CACHE))) return;
    const value: Cached = { build, files: files.pack(CACHE) };
    caches.transact('readwrite', table => (table.put(value, 'files'), () => {})).catch(console.warn);
  };
  // The working folder is the user's, so no module may come from there.
  pyodide.runPython(`
import gc, sys
sys.path[:] = ["${LIBRARY}", *filter(None, sys.path)]
sys.dont_write_bytecode, sys.pycache_prefix = False, "${CACHE}"
gc.disable()
import moo_kernel.site.kernel
moo_kernel.site.kernel.prepare()
gc.freeze()
gc.enable()`);
}

async function fetchGzipped(url: string): Promise<Response> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: status ${response.status}`);
  return new Response(response.body!.pipeThrough(new DecompressionStream('gzip')));
}

/** Pyodide takes its standard library only by address, and fetches it beside the rest. So ours answers that fetch. */
async function startPython(indexURL: string, env: object, standardLibrary: Promise<Response>): Promise<PyodideAPI> {
  const stdLibURL = `${indexURL}python_stdlib.zip`;
  const plainFetch = fetch;
  self.fetch = (url, options) => (String(url) === stdLibURL ? standardLibrary : plainFetch(url, options));
  try {
    const starting = import(`${indexURL}pyodide.mjs`).then(module => module.loadPyodide({ indexURL, stdLibURL, env }));
    return (await Promise.all([starting, standardLibrary]))[0];
  } finally {
    self.fetch = plainFetch;
  }
}

/** As moo_kernel/site/library.py packs them. */
function* filesIn(library: Uint8Array): Generator<[string, Uint8Array]> {
  let place = library.indexOf('\n'.charCodeAt(0)) + 1;
  for (const [path, size] of JSON.parse(new TextDecoder().decode(library.subarray(0, place)))) {
    yield [`${LIBRARY}/${path}`, library.subarray(place, (place += size))];
  }
}

/** Python reads the first item of this very often, and takes any number there as a signal. */
let nextLook = 0;
const signals = {
  get 0(): number {
    if (!isBusy || Date.now() < nextLook) return 0;
    const isStopped = stop !== null && isRaised(stop);
    if (isStopped) stop = null;
    nextLook = Date.now() + LOOK_MILLISECONDS;
    return isStopped ? SIGINT : SIGALRM;
  },
  set 0(_: number) {}
};
let isBusy = false;

function busily<Result>(work: () => Result): Result {
  [isBusy, nextLook] = [true, Date.now() + LOOK_MILLISECONDS];
  try {
    return work();
  } finally {
    [isBusy, stop] = [false, null];
  }
}

function sleep(milliseconds: number): void {
  try {
    Atomics.wait(new Int32Array(sleeper()), 0, 0, milliseconds);
  } catch {
    for (const end = Date.now() + milliseconds; Date.now() < end; );
  }
}

/** With no special headers, this is the only way to memory that can be waited on. */
let memory: WebAssembly.Memory | undefined;
const sleeper = () => (memory ??= new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true })).buffer;

/** All that Python asks of the browser. */
const host = {
  publish: (type: string, content: string, parent: string) => tell({ kind: 'publish', type, content, parent }),
  ask(prompt: string, secret: boolean): string | undefined {
    const pause = () => (sleep(LOOK_MILLISECONDS / 2), stop !== null && !isRaised(stop));
    tell({ kind: 'ask', prompt, secret });
    return readText((bits, done) => tell({ kind: 'flags', bits, done }), pause) ?? undefined;
  },
  /** The bytes that are in use, which takes a walk over the heap. The heap itself never shrinks. */
  allocated(): number {
    const module = (pyodide as any)._module;
    const facts = module._malloc(64) >>> 0;
    module._mallinfo(facts);
    const bytes = module.HEAPU32[facts / 4 + 7]; // Its field `uordblks`.
    module._free(facts);
    return bytes;
  }
};

function sendChanges(): void {
  const changes = files.changes();
  if (changes.length) tell({ kind: 'changed', files: changes });
}

async function handle(message: ToWorker): Promise<void> {
  files.take(message.files);
  if (message.kind === 'start') {
    kernel = pyodide.pyimport('moo_kernel.site.kernel').BrowserKernel(host, message.notebook, message.folder);
    pyodide.setInterruptBuffer(signals as unknown as Uint8Array);
    setInterval(() => busily(() => kernel.catch_up()), CATCH_UP_MILLISECONDS);
    setInterval(sendChanges, STORE_MILLISECONDS);
    setTimeout(keepCache, STORE_MILLISECONDS);
    setInterval(keepCache, CACHE_MILLISECONDS);
    return;
  }
  stop = message.stop;
  const content = busily(() => kernel.answer(JSON.stringify(message.header), JSON.stringify(message.content)));
  sendChanges();
  tell({ kind: 'reply', content });
}

let queue = load(); // If this fails, the first message is told.
onmessage = (event: MessageEvent<ToWorker>) => {
  queue = queue.then(() => handle(event.data));
  queue.catch(error => {
    console.error(error);
    tell({ kind: 'failed', reason: String(error).trim().split('\n').pop()! });
  });
};
