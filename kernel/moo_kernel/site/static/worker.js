"use strict";
(() => {
  // src/database.ts
  var TABLE = "entries";
  var Table = class {
    constructor(name2) {
      this.name = name2;
    }
    name;
    opening;
    /** Run `work` as one transaction. It returns a function that gives the result, once that is committed. */
    async transact(mode, work) {
      const transaction = (await (this.opening ??= this.open())).transaction(TABLE, mode);
      const result = work(transaction.objectStore(TABLE));
      return new Promise((resolve, reject) => {
        transaction.oncomplete = () => resolve(result());
        transaction.onabort = () => reject(transaction.error);
      });
    }
    get(key) {
      return this.transact("readonly", (table) => {
        const request = table.get(key);
        return () => request.result;
      });
    }
    async open() {
      const request = indexedDB.open(this.name);
      request.onupgradeneeded = () => request.result.createObjectStore(TABLE);
      return new Promise((resolve, reject) => {
        request.onerror = () => reject(request.error);
        request.onsuccess = () => {
          const database = request.result;
          database.onclose = database.onversionchange = () => {
            database.close();
            this.opening = void 0;
          };
          resolve(database);
        };
      });
    }
  };

  // src/deep-values.ts
  var TP_DEALLOC = 24;
  var SPARE_BYTES = 1 << 20;
  var STEP = [65, 128, 128, 4];
  var [GET_POINTER, SET_POINTER, SUBTRACT, ADD] = [[35, 0], [36, 0], 107, 106];
  var CALL_FREE = [32, 0, 16, 0];
  var BODY = [0, GET_POINTER, STEP, SUBTRACT, SET_POINTER, CALL_FREE, GET_POINTER, STEP, ADD, SET_POINTER, 11].flat();
  var name = (text) => [text.length, ...new TextEncoder().encode(text)];
  var section = (id, ...content) => [id, content.length, ...content];
  var WRAPPER = Uint8Array.of(
    ...[0, 97, 115, 109, 1, 0, 0, 0],
    ...section(1, 1, 96, 1, 127, 0),
    ...section(2, 2, ...name("env"), ...name("free"), 0, 0, ...name("env"), ...name("pointer"), 3, 127, 1),
    ...section(3, 1, 0),
    ...section(7, 1, ...name("wrapper"), 0, 1),
    ...section(10, 1, BODY.length, ...BODY)
  );
  function allowDeepValues(pyodide2) {
    const python = pyodide2._module;
    const module = new WebAssembly.Module(WRAPPER);
    for (const type of ["list", "tuple", "dict", 'type("Any", (), {})']) {
      const place = python.HEAPU32[(pyodide2.runPython(`id(${type})`) + TP_DEALLOC) / 4];
      const env = { free: python.wasmTable.get(place), pointer: python.___stack_pointer };
      python.wasmTable.set(place, new WebAssembly.Instance(module, { env }).exports.wrapper);
    }
    const lowest = python._emscripten_stack_get_end() + SPARE_BYTES;
    const size = python._emscripten_stack_get_base() - lowest;
    python._PyUnstable_ThreadState_SetStackProtection(python._PyGILState_GetThisThreadState(), lowest, size);
  }

  // src/files.ts
  var EIO = 29;
  var PLAIN_FILE = 33188;
  var PASSING = /\.moodb-(lock|journal)$|^\.moolab-.*\.tmp$/;
  var Files = class {
    constructor(pyodide2, roots) {
      this.roots = roots;
      this.fs = pyodide2.FS;
      roots.forEach((root) => this.fs.mkdirTree(root));
    }
    roots;
    seen = /* @__PURE__ */ new Map();
    fs;
    /** Write files that no storage holds. They are all of one age, since Python's caches go by that. */
    unpack(files2) {
      const folders = /* @__PURE__ */ new Map();
      for (const [path, contents] of files2) {
        const cut = path.lastIndexOf("/");
        const folder = path.slice(0, cut);
        if (!folders.has(folder)) {
          this.fs.mkdirTree(folder);
          folders.set(folder, this.node(folder));
        }
        const node = this.fs.filesystems.MEMFS.createNode(folders.get(folder), path.slice(cut + 1), PLAIN_FILE, 0);
        Object.assign(node, { contents, usedBytes: contents.length, mtime: 1e3 });
      }
    }
    /** Every file under `folder`. */
    pack(folder) {
      return [...this.walk(folder)].filter(([, node]) => this.fs.isFile(node.mode)).map(([path]) => [path, this.fs.readFile(path)]);
    }
    count(folder) {
      return [...this.walk(folder)].length;
    }
    take(changes) {
      for (const change of changes) {
        const { path } = change;
        const former = this.node(path);
        if (former && this.fs.isFile(former.mode)) this.fs.unlink(path);
        else if (former && change.kind !== "folder") {
          if (path === this.fs.cwd() || Object.keys(former.contents).length) continue;
          this.fs.rmdir(path);
        }
        if (change.kind === "folder") this.fs.mkdirTree(path);
        if (change.kind === "file") this.writeLazily(path, change.source, change.size, change.time);
        if (change.kind === "gone") this.seen.delete(path);
        else this.seen.set(path, this.stampOf(this.node(path)));
      }
    }
    /** What Python has changed since the last call. */
    changes() {
      const before = this.seen;
      const changes = [];
      this.seen = /* @__PURE__ */ new Map();
      for (const [path, node] of this.roots.flatMap((root) => [...this.walk(root)])) {
        this.seen.set(path, this.stampOf(node));
        if (before.get(path) === this.seen.get(path)) continue;
        const isFile = this.fs.isFile(node.mode);
        changes.push(isFile ? { path, kind: "file", content: new Blob([this.fs.readFile(path)]) } : { path, kind: "folder" });
      }
      for (const path of before.keys()) {
        if (!this.seen.has(path) && !PASSING.test(path.slice(path.lastIndexOf("/") + 1))) changes.push({ path, kind: "gone" });
      }
      return changes;
    }
    node(path) {
      return this.fs.analyzePath(path).object;
    }
    stampOf(node) {
      return this.fs.isFile(node.mode) ? `${node.id} ${node.mtime} ${node.usedBytes}` : "folder";
    }
    *walk(folder, parent = this.node(folder)) {
      for (const [name2, node] of Object.entries(parent?.contents ?? {})) {
        if (PASSING.test(name2) || this.fs.isLink(node.mode)) continue;
        yield [`${folder}/${name2}`, node];
        if (this.fs.isDir(node.mode)) yield* this.walk(`${folder}/${name2}`, node);
      }
    }
    write(path, content) {
      this.fs.mkdirTree(path.slice(0, path.lastIndexOf("/")));
      this.fs.writeFile(path, content);
    }
    /** A site may hold large worlds that this notebook never opens. */
    writeLazily(path, source, size, time) {
      this.write(path, "");
      this.fs.utime(path, time, time);
      const node = this.node(path);
      const settle = (value) => Object.defineProperty(node, "contents", { value, writable: true });
      node.usedBytes = size;
      Object.defineProperty(node, "contents", {
        configurable: true,
        set: settle,
        get: () => {
          let bytes;
          try {
            bytes = new Uint8Array(read(source));
          } catch (error) {
            console.error(error);
            throw new this.fs.ErrnoError(EIO);
          }
          if (bytes.length !== size) throw new this.fs.ErrnoError(EIO);
          return settle(bytes).contents;
        }
      });
    }
  };
  function read(source) {
    if (source instanceof Blob) return new FileReaderSync().readAsArrayBuffer(source);
    const request = new XMLHttpRequest();
    request.open("GET", source, false);
    request.responseType = "arraybuffer";
    request.send();
    if (request.status !== 200) throw new Error(`${source}: status ${request.status}`);
    return request.response;
  }

  // src/flags.ts
  var NOTHING = new Blob(["."]);
  var LENGTH_BYTES = 2;
  function newFlag() {
    return URL.createObjectURL(NOTHING);
  }
  function raise(flag) {
    URL.revokeObjectURL(flag);
  }
  function isRaised(flag) {
    const request = new XMLHttpRequest();
    try {
      request.open("GET", flag, false);
      request.send();
    } catch {
      return true;
    }
    return request.status !== 200;
  }
  function readText(offer, pause) {
    function readPart(length2) {
      const bits = Array.from({ length: 8 * length2 }, newFlag);
      const done = newFlag();
      try {
        offer(bits, done);
        while (!isRaised(done)) {
          if (!pause()) return null;
        }
        const bytes2 = new Uint8Array(length2);
        bits.forEach((bit, place) => bytes2[place >> 3] |= Number(isRaised(bit)) << (place & 7));
        return bytes2;
      } finally {
        [...bits, done].forEach(raise);
      }
    }
    const length = readPart(LENGTH_BYTES);
    const bytes = length && readPart(length[0] << 8 | length[1]);
    return bytes && new TextDecoder().decode(bytes);
  }

  // src/protocol.ts
  var DRIVE = "/files";
  var DATA = "/data";

  // src/worker.ts
  var LIBRARY = "/moolab";
  var CACHE = "/cache";
  var SIGINT = 2;
  var SIGALRM = 14;
  var LOOK_MILLISECONDS = 50;
  var CATCH_UP_MILLISECONDS = 100;
  var STORE_MILLISECONDS = 2e3;
  var CACHE_MILLISECONDS = 3e4;
  var tell = (message) => postMessage(message);
  var pyodide;
  var files;
  var kernel;
  var keepCache;
  var stop = null;
  async function load() {
    const [base, build] = [new URL("..", location.href).href, location.search.slice(1)];
    const caches = new Table(`moolab cache - ${base}`);
    const indexURL = `${base}moolab/pyodide/`;
    const env = { XDG_DATA_HOME: DATA, XDG_CACHE_HOME: CACHE, HOME: DRIVE, MOOLAB_SITE_URL: base };
    const [python, library, cached] = await Promise.all([
      startPython(indexURL, env, fetchGzipped(`${base}moolab/standard-library.bin?${build}`)),
      fetchGzipped(`${base}moolab/library.bin?${build}`).then((response) => response.arrayBuffer()),
      caches.get("files").catch(() => void 0)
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
      const value = { build, files: files.pack(CACHE) };
      caches.transact("readwrite", (table) => (table.put(value, "files"), () => {
      })).catch(console.warn);
    };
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
  async function fetchGzipped(url) {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${url}: status ${response.status}`);
    return new Response(response.body.pipeThrough(new DecompressionStream("gzip")));
  }
  async function startPython(indexURL, env, standardLibrary) {
    const stdLibURL = `${indexURL}python_stdlib.zip`;
    const plainFetch = fetch;
    self.fetch = (url, options) => String(url) === stdLibURL ? standardLibrary : plainFetch(url, options);
    try {
      const starting = import(`${indexURL}pyodide.mjs`).then((module) => module.loadPyodide({ indexURL, stdLibURL, env }));
      return (await Promise.all([starting, standardLibrary]))[0];
    } finally {
      self.fetch = plainFetch;
    }
  }
  function* filesIn(library) {
    let place = library.indexOf("\n".charCodeAt(0)) + 1;
    for (const [path, size] of JSON.parse(new TextDecoder().decode(library.subarray(0, place)))) {
      yield [`${LIBRARY}/${path}`, library.subarray(place, place += size)];
    }
  }
  var nextLook = 0;
  var signals = {
    get 0() {
      if (!isBusy || Date.now() < nextLook) return 0;
      const isStopped = stop !== null && isRaised(stop);
      if (isStopped) stop = null;
      nextLook = Date.now() + LOOK_MILLISECONDS;
      return isStopped ? SIGINT : SIGALRM;
    },
    set 0(_) {
    }
  };
  var isBusy = false;
  function busily(work) {
    [isBusy, nextLook] = [true, Date.now() + LOOK_MILLISECONDS];
    try {
      return work();
    } finally {
      [isBusy, stop] = [false, null];
    }
  }
  function sleep(milliseconds) {
    try {
      Atomics.wait(new Int32Array(sleeper()), 0, 0, milliseconds);
    } catch {
      for (const end = Date.now() + milliseconds; Date.now() < end; ) ;
    }
  }
  var memory;
  var sleeper = () => (memory ??= new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true })).buffer;
  var host = {
    publish: (type, content, parent) => tell({ kind: "publish", type, content, parent }),
    ask(prompt, secret) {
      const pause = () => (sleep(LOOK_MILLISECONDS / 2), stop !== null && !isRaised(stop));
      tell({ kind: "ask", prompt, secret });
      return readText((bits, done) => tell({ kind: "flags", bits, done }), pause) ?? void 0;
    },
    /** The bytes that are in use, which takes a walk over the heap. The heap itself never shrinks. */
    allocated() {
      const module = pyodide._module;
      const facts = module._malloc(64) >>> 0;
      module._mallinfo(facts);
      const bytes = module.HEAPU32[facts / 4 + 7];
      module._free(facts);
      return bytes;
    }
  };
  function sendChanges() {
    const changes = files.changes();
    if (changes.length) tell({ kind: "changed", files: changes });
  }
  async function handle(message) {
    files.take(message.files);
    if (message.kind === "start") {
      kernel = pyodide.pyimport("moo_kernel.site.kernel").BrowserKernel(host, message.notebook, message.folder);
      pyodide.setInterruptBuffer(signals);
      setInterval(() => busily(() => kernel.catch_up()), CATCH_UP_MILLISECONDS);
      setInterval(sendChanges, STORE_MILLISECONDS);
      setTimeout(keepCache, STORE_MILLISECONDS);
      setInterval(keepCache, CACHE_MILLISECONDS);
      return;
    }
    stop = message.stop;
    const content = busily(() => kernel.answer(JSON.stringify(message.header), JSON.stringify(message.content)));
    sendChanges();
    tell({ kind: "reply", content });
  }
  var queue = load();
  onmessage = (event) => {
    queue = queue.then(() => handle(event.data));
    queue.catch((error) => {
      console.error(error);
      tell({ kind: "failed", reason: String(error).trim().split("\n").pop() });
    });
  };
})();
