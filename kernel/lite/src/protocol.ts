/** What the page and a kernel's worker say to each other. */

import type { KernelMessage } from '@jupyterlab/services';

/** The `moolab` option of jupyter-lite.json, as moo_kernel/site/build.py writes it. */
export interface Site {
  build: string;
  firstNotebook: string;
  kernelInfo: KernelMessage.IInfoReply;
}

/** Where Python finds the file browser's files, and where the engine keeps what `%resume` needs. */
export const DRIVE = '/files';
export const DATA = '/data';

/** A path that Python is to see differently. A file's content is read from `source` when it is first needed. */
export type Incoming = { path: string } & (
  | { kind: 'gone' | 'folder' }
  | { kind: 'file'; source: Blob | string; size: number; time: number }
);

/** A path that Python has changed. */
export type Outgoing = { path: string } & ({ kind: 'gone' | 'folder' } | { kind: 'file'; content: Blob });

export type ToWorker =
  | { kind: 'start'; notebook: string; folder: string; files: Incoming[] }
  | { kind: 'request'; header: KernelMessage.IHeader; content: unknown; stop: string; files: Incoming[] };

export type ToPage =
  | { kind: 'publish'; type: string; content: string; parent: string }
  | { kind: 'ask'; prompt: string; secret: boolean }
  | { kind: 'flags'; bits: string[]; done: string }
  | { kind: 'changed'; files: Outgoing[] }
  | { kind: 'reply'; content: string }
  | { kind: 'failed'; reason: string };
