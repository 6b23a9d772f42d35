/** In the worker: Python's files, which are in Emscripten's memory. */

import type { PyodideAPI } from 'pyodide';
import type { Incoming, Outgoing } from './protocol';

const EIO = 29;
const PLAIN_FILE = 0o100644;
/** Locks, SQLite's journals and drafts mean something only to the kernel that made them. */
const PASSING = /\.moodb-(lock|journal)$|^\.moolab-.*\.tmp$/;

/** A file or folder of Emscripten's MEMFS. */
interface Node {
  id: number;
  mode: number;
  mtime: number;
  usedBytes: number;
  contents: any;
}

export class Files {
  private seen = new Map<string, string>();
  private fs: any;

  constructor(pyodide: PyodideAPI, private roots: string[]) {
    this.fs = pyodide.FS;
    roots.forEach(root => this.fs.mkdirTree(root));
  }

  /** Write files that no storage holds. They are all of one age, since Python's caches go by that. */
  unpack(files: Iterable<[string, Uint8Array]>): void {
    const folders = new Map<string, Node>();
    for (const [path, contents] of files) {
      const cut = path.lastIndexOf('/');
      const folder = path.slice(0, cut);
      if (!folders.has(folder)) {
        this.fs.mkdirTree(folder);
        folders.set(folder, this.node(folder)!);
      }
      // Writing would look up each path several times, and copy each file.
      const node = this.fs.filesystems.MEMFS.createNode(folders.get(folder), path.slice(cut + 1), PLAIN_FILE, 0);
      Object.assign(node, { contents, usedBytes: contents.length, mtime: 1000 });
    }
  }

  /** Every file under `folder`. */
  pack(folder: string): [string, Uint8Array][] {
    return [...this.walk(folder)].filter(([, node]) => this.fs.isFile(node.mode)).map(([path]) => [path, this.fs.readFile(path)]);
  }

  count(folder: string): number {
    return [...this.walk(folder)].length;
  }

  take(changes: Incoming[]): void {
    for (const change of changes) {
      const { path } = change;
      const former = this.node(path);
      if (former && this.fs.isFile(former.mode)) this.fs.unlink(path);
      else if (former && change.kind !== 'folder') {
        if (path === this.fs.cwd() || Object.keys(former.contents).length) continue; // It is in use, and so stays.
        this.fs.rmdir(path);
      }
      if (change.kind === 'folder') this.fs.mkdirTree(path);
      if (change.kind === 'file') this.writeLazily(path, change.source, change.size, change.time);
      if (change.kind === 'gone') this.seen.delete(path);
      else this.seen.set(path, this.stampOf(this.node(path)!));
    }
  }

  /** What Python has changed since the last call. */
  changes(): Outgoing[] {
    const before = this.seen;
    const changes: Outgoing[] = [];
    this.seen = new Map();
    for (const [path, node] of this.roots.flatMap(root => [...this.walk(root)])) {
      this.seen.set(path, this.stampOf(node));
      if (before.get(path) === this.seen.get(path)) continue;
      const isFile = this.fs.isFile(node.mode);
      changes.push(isFile ? { path, kind: 'file', content: new Blob([this.fs.readFile(path)]) } : { path, kind: 'folder' });
    }
    for (const path of before.keys()) {
      if (!this.seen.has(path) && !PASSING.test(path.slice(path.lastIndexOf('/') + 1))) changes.push({ path, kind: 'gone' });
    }
    return changes;
  }

  private node(path: string): Node | null {
    return this.fs.analyzePath(path).object;
  }

  private stampOf(node: Node): string {
    return this.fs.isFile(node.mode) ? `${node.id} ${node.mtime} ${node.usedBytes}` : 'folder';
  }

  private *walk(folder: string, parent = this.node(folder)): Generator<[string, Node]> {
    for (const [name, node] of Object.entries<Node>(parent?.contents ?? {})) {
      if (PASSING.test(name) || this.fs.isLink(node.mode)) continue;
      yield [`${folder}/${name}`, node];
      if (this.fs.isDir(node.mode)) yield* this.walk(`${folder}/${name}`, node);
    }
  }

  private write(path: string, content: string | Uint8Array): void {
    this.fs.mkdirTree(path.slice(0, path.lastIndexOf('/')));
    this.fs.writeFile(path, content);
  }

  /** A site may hold large worlds that this notebook never opens. */
  private writeLazily(path: string, source: Blob | string, size: number, time: number): void {
    this.write(path, '');
    this.fs.utime(path, time, time);
    const node = this.node(path)!;
    const settle = (value: Uint8Array | null) => Object.defineProperty(node, 'contents', { value, writable: true });
    node.usedBytes = size;
    Object.defineProperty(node, 'contents', {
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
        if (bytes.length !== size) throw new this.fs.ErrnoError(EIO); // The site has been rebuilt since it was listed.
        return settle(bytes).contents;
      }
    });
  }
}

function read(source: Blob | string): ArrayBuffer {
  if (source instanceof Blob) return new FileReaderSync().readAsArrayBuffer(source);
  const request = new XMLHttpRequest();
  request.open('GET', source, false);
  request.responseType = 'arraybuffer';
  request.send();
  if (request.status !== 200) throw new Error(`${source}: status ${request.status}`);
  return request.response;
}
