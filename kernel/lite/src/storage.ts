/** The two places where files outlast the page. Every tab of a site shares them. */

import type { Contents } from '@jupyterlab/services';
import { Table } from './database';
import { DATA, DRIVE, type Outgoing } from './protocol';

export const FOLDER = 'folder';

export interface Entry {
  /** Differs after every write; FOLDER for a folder. */
  stamp: string;
  size: number;
  time: number;
  source(): Promise<Blob | string>;
}

export abstract class Storage {
  /** Grows whenever any tab may have changed something. */
  revision = 0;
  private others: BroadcastChannel;

  constructor(readonly root: string, name: string) {
    this.others = new BroadcastChannel(`${name} ${root}`);
    this.others.onmessage = () => this.revision++;
  }

  /** By path, which starts with `root`. A folder comes before what is in it. */
  abstract list(): Promise<Map<string, Entry>>;

  /** Make a change, if the path still has the stamp `expected`. Returns its new stamp, or false if it had another. */
  abstract change(change: Outgoing, expected: string | undefined): Promise<string | undefined | false>;

  /** What to call some of its files, in a message. */
  abstract label(names: string[]): string;

  protected announce(): void {
    this.revision++;
    this.others.postMessage(null);
  }
}

/** What the file browser shows: the site's own files, overlaid by the user's. */
export class Drive extends Storage {
  constructor(private contents: Contents.IManager, private name: string) {
    super(DRIVE, name);
    contents.fileChanged.connect(() => this.announce());
  }

  async list(folder = DRIVE, found = new Map<string, Entry>()): Promise<Map<string, Entry>> {
    const listing = await this.contents.get(address(folder), { content: true });
    for (const model of listing.content as Contents.IModel[]) {
      const path = `${folder}/${model.name}`;
      const time = Date.parse(model.last_modified);
      found.set(path, { stamp: stampOf(model), size: model.size ?? 0, time, source: () => this.source(path) });
      if (model.type === 'directory') await this.list(path, found);
    }
    return found;
  }

  async change(change: Outgoing, expected: string | undefined) {
    const { contents } = this;
    const path = address(change.path);
    const model: Partial<Contents.IModel> =
      change.kind === 'file'
        ? { type: 'file', format: 'base64', content: await base64Of(change.content) }
        : { type: 'directory', format: 'json' };
    const attempt = async () => {
      const now = await contents.get(path, { content: false }).then(stampOf, () => undefined);
      if (now !== expected && now !== undefined) return false;
      if (change.kind !== 'gone') return stampOf(await contents.save(path, model));
      // Deleting a folder would take with it what another tab has put there.
      if (now === FOLDER && (await contents.get(path, { content: true })).content.length) return false;
      await contents.delete(path);
      return undefined;
    };
    // Plain HTTP has no locks. Nor has a browser that refuses storage, where files stay in memory to be downloaded.
    const hasLocks = await navigator.locks?.query().then(Boolean, () => false);
    return hasLocks ? navigator.locks.request(this.name, attempt) : attempt();
  }

  label(names: string[]): string {
    return names.slice(0, 3).join(', ') + (names.length > 3 ? ' and more' : '') || 'a folder';
  }

  private async source(path: string): Promise<Blob | string> {
    const url = await this.contents.getDownloadUrl(address(path));
    if (!url.startsWith('blob:')) return new URL(url, location.href).href;
    const content = await (await fetch(url)).blob();
    URL.revokeObjectURL(url);
    return content;
  }
}

/** JupyterLite decodes each path as if it were part of a URL. */
function address(path: string): string {
  return path.slice(DRIVE.length + 1).replaceAll('%', '%25');
}

function stampOf(model: Contents.IModel): string {
  return model.type === 'directory' ? FOLDER : `${model.last_modified} ${model.size}`;
}

function base64Of(content: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(content);
  return new Promise((resolve, reject) => {
    reader.onerror = () => reject(reader.error);
    reader.onload = () => resolve((reader.result as string).split(',')[1] ?? '');
  });
}

interface Row {
  path: string;
  stamp: string;
  time: number;
  content: Blob;
}

/** The engine's data folder. It is apart from the drive, whose every listing reads all of every file. */
export class DataFolder extends Storage {
  private table: Table<Row>;

  constructor(name: string) {
    super(DATA, name);
    this.table = new Table(`${name} - moolab`);
  }

  label(): string {
    return 'the world that %resume would reopen';
  }

  list(): Promise<Map<string, Entry>> {
    return this.table.transact('readonly', table => {
      const rows: IDBRequest<Row[]> = table.getAll();
      return () =>
        new Map(rows.result.map(row => [row.path, { ...row, size: row.content.size, source: async () => row.content }]));
    });
  }

  async change(change: Outgoing, expected: string | undefined) {
    const { path } = change;
    const time = Date.now();
    const stamp = { gone: undefined, folder: FOLDER, file: `${time} ${Math.random()}` }[change.kind];
    const isDone = await this.table.transact('readwrite', table => {
      const now: IDBRequest<Row | undefined> = table.get(path);
      const isExpected = () => !now.result || now.result.stamp === expected;
      now.onsuccess = () => {
        if (!isExpected()) return;
        const content = change.kind === 'file' ? change.content : new Blob();
        stamp ? table.put({ path, stamp, time, content }, path) : table.delete(path);
      };
      return isExpected;
    });
    this.announce();
    return isDone && stamp;
  }
}
