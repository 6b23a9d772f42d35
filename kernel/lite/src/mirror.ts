/**
 * Keeps one kernel's files in step with one storage.
 *
 * Python works on files in memory, where SQLite behaves as it does on a disk. Whole files come in before a request,
 * and go out after it, so a storage never holds half of a write.
 */

import type { Incoming, Outgoing } from './protocol';
import type { Storage } from './storage';
import { FOLDER } from './storage';

export function reasonOf(error: unknown): string {
  const { name, message } = (error ?? {}) as Partial<Error>;
  if (name === 'QuotaExceededError') return 'it is full';
  return (message || 'it was refused').replace(/\.$/, '').replace(/^The /, 'the ');
}

export class Mirror {
  /** The stamp that each path had when the kernel last read or wrote it. */
  private known = new Map<string, string>();
  private unstored = new Map<string, Outgoing>();
  private revision = -1;

  constructor(private storage: Storage, private warn: (text: string) => void) {}

  async incoming(): Promise<Incoming[]> {
    const { revision } = this.storage;
    if (revision === this.revision) return [];
    const files: Incoming[] = [];
    const known = new Map(this.known);
    try {
      const entries = await this.storage.list();
      for (const path of [...known.keys()].sort().reverse()) {
        if (entries.has(path) || this.unstored.has(path)) continue;
        known.delete(path);
        files.push({ path, kind: 'gone' });
      }
      for (const [path, { stamp, size, time, source }] of entries) {
        if (known.get(path) === stamp || this.unstored.has(path)) continue;
        known.set(path, stamp);
        files.push(stamp === FOLDER ? { path, kind: 'folder' } : { path, kind: 'file', source: await source(), size, time });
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
  async store(changes: Outgoing[]): Promise<void> {
    for (const change of changes) {
      if (change.path.startsWith(`${this.storage.root}/`)) this.unstored.set(change.path, change);
    }
    // A file that is renamed is stored under its new name before it goes from its old one.
    const waiting = [...this.unstored.values()].sort((a, b) => (a.path < b.path ? -1 : 1));
    const gone = waiting.filter(change => change.kind === 'gone').reverse();
    try {
      for (const change of [...waiting.filter(change => change.kind !== 'gone'), ...gone]) {
        await this.storeOne(change);
        this.unstored.delete(change.path);
      }
    } catch (error) {
      const names = [...this.unstored.values()].filter(change => change.kind === 'file').map(change => nameOf(change.path));
      const what = this.storage.label(names);
      this.warn(`Not saved: this browser's storage did not take ${what}: ${reasonOf(error)}. A reload would lose that.`);
    }
  }

  private async storeOne(change: Outgoing): Promise<void> {
    const stamp = await this.storage.change(change, this.known.get(change.path));
    if (stamp) this.known.set(change.path, stamp);
    else this.known.delete(change.path);
    if (stamp !== false) return;
    this.revision = -1; // The other tab's comes in with the next request.
    if (change.kind !== 'file') return;
    for (let number = 2; ; number++) {
      const path = change.path.replace(/(\.[^./]+)?$/, `-${number}$&`);
      if (await this.storage.change({ ...change, path }, undefined)) {
        const [theirs, ours] = [change.path, path].map(nameOf);
        return this.warn(`Another tab or notebook changed ${theirs} meanwhile. Its work is kept, and this one's is in ${ours}.`);
      }
    }
  }
}

function nameOf(path: string): string {
  return path.slice(path.indexOf('/', 1) + 1);
}
