"use strict";
(() => {
  // src/flags.ts
  var NOTHING = new Blob(["."]);
  var LONGEST_TEXT = 4e3;
  function newFlag() {
    return URL.createObjectURL(NOTHING);
  }
  function raise(flag) {
    URL.revokeObjectURL(flag);
  }
  function partsOf(text) {
    const bytes = new TextEncoder().encode(text);
    return [Uint8Array.of(bytes.length >> 8, bytes.length & 255), bytes];
  }
  function writePart(bytes, bits, done) {
    bits.filter((_, place) => bytes[place >> 3] & 1 << (place & 7)).forEach(raise);
    raise(done);
  }

  // src/database.ts
  var TABLE = "entries";
  var Table = class {
    constructor(name) {
      this.name = name;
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

  // src/protocol.ts
  var DRIVE = "/files";
  var DATA = "/data";

  // src/storage.ts
  var FOLDER = "folder";
  var Storage = class {
    constructor(root, name) {
      this.root = root;
      this.others = new BroadcastChannel(`${name} ${root}`);
      this.others.onmessage = () => this.revision++;
    }
    root;
    /** Grows whenever any tab may have changed something. */
    revision = 0;
    others;
    announce() {
      this.revision++;
      this.others.postMessage(null);
    }
  };
  var Drive = class extends Storage {
    constructor(contents, name) {
      super(DRIVE, name);
      this.contents = contents;
      this.name = name;
      contents.fileChanged.connect(() => this.announce());
    }
    contents;
    name;
    async list(folder = DRIVE, found = /* @__PURE__ */ new Map()) {
      const listing = await this.contents.get(address(folder), { content: true });
      for (const model of listing.content) {
        const path = `${folder}/${model.name}`;
        const time = Date.parse(model.last_modified);
        found.set(path, { stamp: stampOf(model), size: model.size ?? 0, time, source: () => this.source(path) });
        if (model.type === "directory") await this.list(path, found);
      }
      return found;
    }
    async change(change, expected) {
      const { contents } = this;
      const path = address(change.path);
      const model = change.kind === "file" ? { type: "file", format: "base64", content: await base64Of(change.content) } : { type: "directory", format: "json" };
      const attempt = async () => {
        const now = await contents.get(path, { content: false }).then(stampOf, () => void 0);
        if (now !== expected && now !== void 0) return false;
        if (change.kind !== "gone") return stampOf(await contents.save(path, model));
        if (now === FOLDER && (await contents.get(path, { content: true })).content.length) return false;
        await contents.delete(path);
        return void 0;
      };
      const hasLocks = await navigator.locks?.query().then(Boolean, () => false);
      return hasLocks ? navigator.locks.request(this.name, attempt) : attempt();
    }
    label(names) {
      return names.slice(0, 3).join(", ") + (names.length > 3 ? " and more" : "") || "a folder";
    }
    async source(path) {
      const url = await this.contents.getDownloadUrl(address(path));
      if (!url.startsWith("blob:")) return new URL(url, location.href).href;
      const content = await (await fetch(url)).blob();
      URL.revokeObjectURL(url);
      return content;
    }
  };
  function address(path) {
    return path.slice(DRIVE.length + 1).replaceAll("%", "%25");
  }
  function stampOf(model) {
    return model.type === "directory" ? FOLDER : `${model.last_modified} ${model.size}`;
  }
  function base64Of(content) {
    const reader = new FileReader();
    reader.readAsDataURL(content);
    return new Promise((resolve, reject) => {
      reader.onerror = () => reject(reader.error);
      reader.onload = () => resolve(reader.result.split(",")[1] ?? "");
    });
  }
  var DataFolder = class extends Storage {
    table;
    constructor(name) {
      super(DATA, name);
      this.table = new Table(`${name} - moolab`);
    }
    label() {
      return "the world that %resume would reopen";
    }
    list() {
      return this.table.transact("readonly", (table) => {
        const rows = table.getAll();
        return () => new Map(rows.result.map((row) => [row.path, { ...row, size: row.content.size, source: async () => row.content }]));
      });
    }
    async change(change, expected) {
      const { path } = change;
      const time = Date.now();
      const stamp = { gone: void 0, folder: FOLDER, file: `${time} ${Math.random()}` }[change.kind];
      const isDone = await this.table.transact("readwrite", (table) => {
        const now = table.get(path);
        const isExpected = () => !now.result || now.result.stamp === expected;
        now.onsuccess = () => {
          if (!isExpected()) return;
          const content = change.kind === "file" ? change.content : new Blob();
          stamp ? table.put({ path, stamp, time, content }, path) : table.delete(path);
        };
        return isExpected;
      });
      this.announce();
      return isDone && stamp;
    }
  };

  // src/mirror.ts
  function reasonOf(error) {
    const { name, message } = error ?? {};
    if (name === "QuotaExceededError") return "it is full";
    return (message || "it was refused").replace(/\.$/, "").replace(/^The /, "the ");
  }
  var Mirror = class {
    constructor(storage, warn) {
      this.storage = storage;
      this.warn = warn;
    }
    storage;
    warn;
    /** The stamp that each path had when the kernel last read or wrote it. */
    known = /* @__PURE__ */ new Map();
    unstored = /* @__PURE__ */ new Map();
    revision = -1;
    async incoming() {
      const { revision } = this.storage;
      if (revision === this.revision) return [];
      const files = [];
      const known = new Map(this.known);
      try {
        const entries = await this.storage.list();
        for (const path of [...known.keys()].sort().reverse()) {
          if (entries.has(path) || this.unstored.has(path)) continue;
          known.delete(path);
          files.push({ path, kind: "gone" });
        }
        for (const [path, { stamp, size, time, source }] of entries) {
          if (known.get(path) === stamp || this.unstored.has(path)) continue;
          known.set(path, stamp);
          files.push(stamp === FOLDER ? { path, kind: "folder" } : { path, kind: "file", source: await source(), size, time });
        }
      } catch (error) {
        this.warn(`This browser's storage cannot be read: ${reasonOf(error)}.`);
        return [];
      } finally {
        this.revision = revision;
      }
      this.known = known;
      return files;
    }
    /** What cannot be stored is tried again at the next call. */
    async store(changes) {
      for (const change of changes) {
        if (change.path.startsWith(`${this.storage.root}/`)) this.unstored.set(change.path, change);
      }
      const waiting = [...this.unstored.values()].sort((a, b) => a.path < b.path ? -1 : 1);
      const gone = waiting.filter((change) => change.kind === "gone").reverse();
      try {
        for (const change of [...waiting.filter((change2) => change2.kind !== "gone"), ...gone]) {
          await this.storeOne(change);
          this.unstored.delete(change.path);
        }
      } catch (error) {
        const names = [...this.unstored.values()].filter((change) => change.kind === "file").map((change) => nameOf(change.path));
        const what = this.storage.label(names);
        this.warn(`Not saved: this browser's storage did not take ${what}: ${reasonOf(error)}. A reload would lose that.`);
      }
    }
    async storeOne(change) {
      const stamp = await this.storage.change(change, this.known.get(change.path));
      if (stamp) this.known.set(change.path, stamp);
      else this.known.delete(change.path);
      if (stamp !== false) return;
      this.revision = -1;
      if (change.kind !== "file") return;
      for (let number = 2; ; number++) {
        const path = change.path.replace(/(\.[^./]+)?$/, `-${number}$&`);
        if (await this.storage.change({ ...change, path }, void 0)) {
          const [theirs, ours] = [change.path, path].map(nameOf);
          return this.warn(`Another tab or notebook changed ${theirs} meanwhile. Its work is kept, and this one's is in ${ours}.`);
        }
      }
    }
  };
  function nameOf(path) {
    return path.slice(path.indexOf("/", 1) + 1);
  }

  // src/kernel.ts
  var Engine = class _Engine {
    constructor(worker) {
      this.worker = worker;
      this.worker.onmessage = (event) => this.hear(event.data);
      this.worker.onerror = (event) => this.hear({ kind: "failed", reason: event.message ?? "its files did not load" });
    }
    worker;
    static announceLoaded;
    static firstLoaded = new Promise((resolve) => _Engine.announceLoaded = resolve);
    failure = "";
    listener = () => {
    };
    tell(message) {
      this.worker.postMessage(message);
    }
    end() {
      this.worker.terminate();
    }
    hear(message) {
      if (message.kind === "reply") _Engine.announceLoaded();
      if (message.kind === "failed") {
        this.failure ||= message.reason;
        this.end();
      }
      this.listener(message);
    }
  };
  var MooKernel = class {
    constructor(options, engine, around) {
      this.options = options;
      this.engine = engine;
      this.around = around;
      ({ id: this.id, name: this.name, location: this.location } = options);
      this.disposed = new around.Signal(this);
      this.mirrors = around.storages.map((storage) => new Mirror(storage, (text) => this.warnings.add(text)));
      engine.listener = (message) => this.hear(message);
    }
    options;
    engine;
    around;
    id;
    name;
    location;
    ready = Promise.resolve();
    disposed;
    isDisposed = false;
    mirrors;
    queue = Promise.resolve();
    failures = 0;
    storing = Promise.resolve();
    warnings = /* @__PURE__ */ new Set();
    isStarted = false;
    running;
    /** The answer to a prompt, and the worker's flags for its next part. Either may come first. */
    answer = [];
    flags;
    question = { prompt: "", password: false };
    dispose() {
      if (this.isDisposed) return;
      this.isDisposed = true;
      this.engine.end();
      this.disposed.emit();
    }
    interrupt() {
      if (this.running) raise(this.running.stop);
    }
    /** Messages wait here. After an error JupyterLite would drop all that wait with it, the panels' too, unanswered. */
    async handleMessage(message) {
      if (message.header.msg_type === "input_reply") return this.takeAnswer(message.content.value);
      const { failures } = this;
      this.queue = this.queue.then(() => this.handle(message, failures !== this.failures)).catch(console.error);
    }
    async handle({ header, content, channel }, followsFailure) {
      const type = header.msg_type;
      const isAborted = followsFailure && type === "execute_request";
      this.send("iopub", "status", { execution_state: "busy" }, header);
      let reply = isAborted ? { status: "aborted" } : await this.ask(header, content);
      if (type === "kernel_info_request") reply = this.around.site.kernelInfo;
      if (type === "execute_request" && !isAborted) {
        this.store([]);
        await this.storing;
        for (const text of this.takeWarnings()) this.send("iopub", "stream", { name: "stderr", text: `${text}
` }, header);
        if (this.engine.failure) this.send("iopub", "error", reply, header);
        if (reply.status === "error" && content.stop_on_error !== false) this.failures++;
      }
      if (type.endsWith("_request")) this.send(channel, type.replace(/request$/, "reply"), reply, header);
      this.send("iopub", "status", { execution_state: "idle" }, header);
    }
    async ask(header, content) {
      const { engine } = this;
      const stop = newFlag();
      const reply = new Promise((finish) => this.running = { header, stop, finish });
      if (!this.isStarted) {
        this.isStarted = true;
        const notebook = `${DRIVE}/${await this.around.notebookOf(this.id)}`;
        engine.tell({ kind: "start", notebook, folder: `${DRIVE}/${this.location}`, files: await this.incoming() });
      }
      engine.tell({ kind: "request", header, content, stop, files: await this.incoming() });
      const text = engine.failure ? "" : await reply;
      raise(stop);
      this.running = void 0;
      if (!engine.failure) return JSON.parse(text);
      const evalue = `The MOO kernel has stopped: ${engine.failure}`;
      const traceback = [evalue, "Choose Restart Kernel in the Kernel menu. Then %resume brings back your world."];
      const failure = { status: "error", ename: "Stopped", evalue, traceback, execution_count: null };
      return failure;
    }
    async incoming() {
      const files = this.storing.then(() => Promise.all(this.mirrors.map((mirror) => mirror.incoming())));
      this.storing = files.then(() => {
      });
      return (await files).flat();
    }
    store(files) {
      this.storing = this.storing.then(async () => {
        await Promise.all(this.mirrors.map((mirror) => mirror.store(files)));
      });
    }
    takeWarnings() {
      const warnings = [...this.warnings];
      this.warnings.clear();
      return warnings;
    }
    hear(message) {
      switch (message.kind) {
        case "publish":
          return this.send("iopub", message.type, JSON.parse(message.content), JSON.parse(message.parent));
        case "ask":
          [this.answer, this.flags] = [[], void 0];
          this.question = { prompt: message.prompt, password: message.secret };
          return this.send("stdin", "input_request", this.question, this.running.header);
        case "flags":
          this.flags = message;
          return this.passAnswer();
        case "changed":
          this.store(message.files);
          if (this.running?.header.msg_type !== "execute_request") {
            void this.storing.then(() => this.takeWarnings().forEach(this.around.warn));
          }
          return;
        case "reply":
          return this.running?.finish(message.content);
        case "failed":
          return this.running?.finish("");
      }
    }
    takeAnswer(text) {
      if (!this.running) return;
      if (text.length > LONGEST_TEXT) {
        const refusal = `In a browser, an answer may have at most ${LONGEST_TEXT} characters.
`;
        this.send("iopub", "stream", { name: "stderr", text: refusal }, this.running.header);
        return this.send("stdin", "input_request", this.question, this.running.header);
      }
      this.answer = partsOf(text);
      this.passAnswer();
    }
    passAnswer() {
      if (!this.flags || !this.answer.length) return;
      writePart(this.answer.shift(), this.flags.bits, this.flags.done);
      this.flags = void 0;
    }
    send(channel, msgType, content, parentHeader) {
      const { session } = parentHeader;
      this.options.sendMessage(this.around.createMessage({ channel, msgType, content, parentHeader, session }));
    }
  };

  // src/links.ts
  var COMMAND = "moolab:copy-link";
  var NOTE = "These cells came from a link. Read them, then press Shift+Enter to run each.";
  function cellsIn(hash) {
    return new URLSearchParams(hash.slice(1)).getAll("cell");
  }
  async function openCells(app, sources) {
    const { contents } = app.serviceManager;
    const taken = new Set((await contents.get("", { content: true })).content.map((each) => each.name));
    let path = "shared.ipynb";
    for (let number = 2; taken.has(path); number++) path = `shared-${number}.ipynb`;
    const cells = [
      { cell_type: "markdown", source: NOTE, metadata: {} },
      ...sources.map((source) => ({ cell_type: "code", source, metadata: {}, outputs: [], execution_count: null }))
    ];
    const metadata = { kernelspec: { name: "moo", display_name: "MOO", language: "moo" } };
    await contents.save(path, { type: "notebook", format: "json", content: { cells, metadata, nbformat: 4, nbformat_minor: 4 } });
    history.replaceState(null, "", location.pathname + location.search);
    const panel = await app.commands.execute("docmanager:open", { path });
    await panel.context.ready;
    panel.content.activeCellIndex = 1;
  }
  function offerLinks(app, notebooks, base2, copy) {
    app.commands.addCommand(COMMAND, {
      label: "Copy Link to These Cells",
      execute() {
        const cells = (notebooks.currentWidget?.content.selectedCells ?? []).filter((cell) => cell.model.type === "code");
        const escaped = cells.map(
          (cell) => encodeURIComponent(cell.model.sharedModel.getSource()).replace(/[!'()*.]/g, (mark) => `%${mark.charCodeAt(0).toString(16)}`)
        );
        const link = `${base2}lab/index.html#${escaped.map((text) => `cell=${text}`).join("&")}`;
        copy(link);
        return link;
      }
    });
    app.contextMenu.addItem({ command: COMMAND, selector: ".jp-Notebook .jp-CodeCell", rank: 1 });
  }

  // src/notebooks.ts
  var FULL = "This browser's storage is full. Download your work from the File menu, and delete files that you do not need.";
  function explainFullStorage(contents) {
    for (const name of ["get", "save", "newUntitled", "rename", "copy", "createCheckpoint"]) {
      const plain = contents[name].bind(contents);
      contents[name] = (...given) => plain(...given).catch((error) => {
        throw error?.name === "QuotaExceededError" ? Object.assign(new Error(FULL), { name: error.name }) : error;
      });
    }
  }
  function joinLinesOfOutputs(contents) {
    const get = contents.get.bind(contents);
    contents.get = async (path, options) => {
      const model = await get(path, options);
      for (const cell of model.type === "notebook" && model.content?.cells || []) {
        for (const { data = {} } of cell.outputs ?? []) {
          for (const [type, value] of Object.entries(data)) {
            if (Array.isArray(value) && !type.endsWith("json")) data[type] = value.join("");
          }
        }
      }
      return model;
    };
  }

  // src/page.ts
  var OFFLINE_AFTER_MILLISECONDS = 5e3;
  var config = JSON.parse(document.getElementById("jupyter-config-data").textContent);
  var site = config.moolab;
  var base = new URL(config.baseUrl, location.href).href;
  var linkedCells = cellsIn(location.hash);
  var newWorker = () => new Worker(`${base}moolab/worker.js?${site.build}`, { type: "module" });
  var spare = new Engine(window.moolabWorker ?? newWorker());
  var scope;
  var shared = async (name) => (await Object.values(scope[name])[0].get())();
  async function plugins() {
    const names = ["@jupyterlite/services", "@jupyterlab/services", "@jupyterlab/apputils", "@jupyterlab/notebook", "@lumino/signaling"];
    const [lite, services, apputils, notebook, signaling] = await Promise.all(names.map(shared));
    const warn = (text) => void apputils.Notification.warning(text, { autoClose: false });
    function addKernel(app, specs, client) {
      const { contents, sessions } = app.serviceManager;
      joinLinesOfOutputs(contents);
      explainFullStorage(contents);
      const storageName = config.contentsStorageName || `JupyterLite Storage - ${config.baseUrl}`;
      const data = new DataFolder(storageName);
      app.restored.then(() => data.list()).catch((error) => warn(`This browser keeps nothing for this site: ${reasonOf(error)}. Download your work before you leave.`));
      const around = {
        site,
        storages: [new Drive(contents, storageName), data],
        createMessage: services.KernelMessage.createMessage,
        Signal: signaling.Signal,
        async notebookOf(id) {
          await sessions.refreshRunning();
          return [...sessions.running()].find((session) => session.kernel?.id === id)?.path ?? id;
        },
        warn
      };
      const kernels = /* @__PURE__ */ new Map();
      const resources = { "logo-svg": `${base}moolab/logo-svg.svg` };
      specs.register({
        spec: { name: "moo", display_name: "MOO", language: "moo", argv: [], resources },
        async create(options) {
          const kernel = new MooKernel(options, spare ?? new Engine(newWorker()), around);
          spare = null;
          kernels.set(kernel.id, kernel);
          kernel.disposed.connect(() => kernels.delete(kernel.id));
          return kernel;
        }
      });
      const interrupt = client.interrupt.bind(client);
      client.interrupt = (id) => (kernels.get(id)?.interrupt(), interrupt(id));
    }
    function greet(app, notebooks) {
      const open = (cells) => openCells(app, cells).catch((error) => warn(`The link's cells cannot be kept: ${reasonOf(error)}.`));
      const hasPath = new URLSearchParams(location.search).has("path");
      offerLinks(app, notebooks, base, apputils.Clipboard.copyToSystem);
      addEventListener("hashchange", () => cellsIn(location.hash).length && open(cellsIn(location.hash)));
      void app.restored.then(() => {
        if (linkedCells.length) return open(linkedCells);
        if (site.firstNotebook && !hasPath && !notebooks.size) return app.commands.execute("docmanager:open", { path: site.firstNotebook });
      });
      void Promise.all([app.restored, Engine.firstLoaded]).then(() => {
        setTimeout(() => navigator.serviceWorker?.register(`${base}offline.js`).catch(console.warn), OFFLINE_AFTER_MILLISECONDS);
      });
    }
    return [
      { id: "moolab-lite:kernel", autoStart: true, requires: [lite.IKernelSpecs, lite.IKernelClient], activate: addKernel },
      { id: "moolab-lite:site", autoStart: true, requires: [notebook.INotebookTracker], activate: greet }
    ];
  }
  (window._JUPYTERLAB ??= {})["moolab-lite"] = {
    init: (given) => void (scope = given),
    async get() {
      const module = { __esModule: true, default: await plugins() };
      return () => module;
    }
  };
})();
