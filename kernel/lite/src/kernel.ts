/** The kernel as JupyterLite sees it. It passes messages to a worker, and stores the files that the worker changes. */

import type { KernelMessage } from '@jupyterlab/services';
import type { IKernel } from '@jupyterlite/services';
import type { Signal } from '@lumino/signaling';
import { LONGEST_TEXT, newFlag, partsOf, raise, writePart } from './flags';
import { Mirror } from './mirror';
import { DRIVE, type Incoming, type Site, type ToPage, type ToWorker } from './protocol';
import type { Storage } from './storage';

export interface Surroundings {
  site: Site;
  storages: Storage[];
  createMessage: (options: any) => KernelMessage.IMessage;
  Signal: typeof Signal;
  /** The path of the notebook that has this kernel. */
  notebookOf(id: string): Promise<string>;
  /** For what happens between cells. */
  warn(text: string): void;
}

/** A worker that starts loading at once, perhaps before there is a kernel to hear from it. */
export class Engine {
  private static announceLoaded: () => void;
  static readonly firstLoaded = new Promise<void>(resolve => (Engine.announceLoaded = resolve));

  failure = '';
  listener: (message: ToPage) => void = () => {};

  constructor(private worker: Worker) {
    this.worker.onmessage = event => this.hear(event.data);
    this.worker.onerror = event => this.hear({ kind: 'failed', reason: event.message ?? 'its files did not load' });
  }

  tell(message: ToWorker): void {
    this.worker.postMessage(message);
  }

  end(): void {
    this.worker.terminate();
  }

  private hear(message: ToPage): void {
    if (message.kind === 'reply') Engine.announceLoaded();
    if (message.kind === 'failed') {
      this.failure ||= message.reason;
      this.end();
    }
    this.listener(message);
  }
}

export class MooKernel implements IKernel {
  readonly id: string;
  readonly name: string;
  readonly location: string;
  readonly ready = Promise.resolve();
  readonly disposed: Signal<this, void>;
  isDisposed = false;

  private mirrors: Mirror[];
  private queue = Promise.resolve();
  private failures = 0;
  private storing = Promise.resolve();
  private warnings = new Set<string>();
  private isStarted = false;
  private running?: { header: KernelMessage.IHeader; stop: string; finish(content: string): void };
  /** The answer to a prompt, and the worker's flags for its next part. Either may come first. */
  private answer: Uint8Array[] = [];
  private flags?: { bits: string[]; done: string };
  private question = { prompt: '', password: false };

  constructor(private options: IKernel.IOptions, private engine: Engine, private around: Surroundings) {
    ({ id: this.id, name: this.name, location: this.location } = options);
    this.disposed = new around.Signal(this);
    this.mirrors = around.storages.map(storage => new Mirror(storage, text => this.warnings.add(text)));
    engine.listener = message => this.hear(message);
  }

  dispose(): void {
    if (this.isDisposed) return;
    this.isDisposed = true;
    this.engine.end();
    this.disposed.emit();
  }

  interrupt(): void {
    if (this.running) raise(this.running.stop);
  }

  /** Messages wait here. After an error JupyterLite would drop all that wait with it, the panels' too, unanswered. */
  async handleMessage(message: KernelMessage.IMessage): Promise<void> {
    if (message.header.msg_type === 'input_reply') return this.takeAnswer((message.content as KernelMessage.IInputReply).value);
    const { failures } = this;
    this.queue = this.queue.then(() => this.handle(message, failures !== this.failures)).catch(console.error);
  }

  private async handle({ header, content, channel }: KernelMessage.IMessage, followsFailure: boolean): Promise<void> {
    const type: string = header.msg_type;
    const isAborted = followsFailure && type === 'execute_request';
    this.send('iopub', 'status', { execution_state: 'busy' }, header);
    let reply = isAborted ? { status: 'aborted' } : await this.ask(header, content);
    if (type === 'kernel_info_request') reply = this.around.site.kernelInfo;
    if (type === 'execute_request' && !isAborted) {
      this.store([]); // What failed before is tried again, and reported again.
      await this.storing; // A cell that has finished is safe from a reload.
      for (const text of this.takeWarnings()) this.send('iopub', 'stream', { name: 'stderr', text: `${text}\n` }, header);
      if (this.engine.failure) this.send('iopub', 'error', reply, header);
      if (reply.status === 'error' && (content as { stop_on_error?: boolean }).stop_on_error !== false) this.failures++;
    }
    if (type.endsWith('_request')) this.send(channel, type.replace(/request$/, 'reply'), reply, header);
    this.send('iopub', 'status', { execution_state: 'idle' }, header);
  }

  private async ask(header: KernelMessage.IHeader, content: unknown): Promise<{ status: string }> {
    const { engine } = this;
    const stop = newFlag();
    const reply = new Promise<string>(finish => (this.running = { header, stop, finish }));
    if (!this.isStarted) {
      this.isStarted = true;
      const notebook = `${DRIVE}/${await this.around.notebookOf(this.id)}`;
      engine.tell({ kind: 'start', notebook, folder: `${DRIVE}/${this.location}`, files: await this.incoming() });
    }
    engine.tell({ kind: 'request', header, content, stop, files: await this.incoming() });
    const text = engine.failure ? '' : await reply;
    raise(stop);
    this.running = undefined;
    if (!engine.failure) return JSON.parse(text);
    const evalue = `The MOO kernel has stopped: ${engine.failure}`;
    const traceback = [evalue, 'Choose Restart Kernel in the Kernel menu. Then %resume brings back your world.'];
    const failure = { status: 'error', ename: 'Stopped', evalue, traceback, execution_count: null };
    return failure;
  }

  private async incoming(): Promise<Incoming[]> {
    const files = this.storing.then(() => Promise.all(this.mirrors.map(mirror => mirror.incoming())));
    this.storing = files.then(() => {});
    return (await files).flat();
  }

  private store(files: Parameters<Mirror['store']>[0]): void {
    this.storing = this.storing.then(async () => {
      await Promise.all(this.mirrors.map(mirror => mirror.store(files)));
    });
  }

  private takeWarnings(): string[] {
    const warnings = [...this.warnings];
    this.warnings.clear();
    return warnings;
  }

  private hear(message: ToPage): void {
    switch (message.kind) {
      case 'publish':
        return this.send('iopub', message.type, JSON.parse(message.content), JSON.parse(message.parent));
      case 'ask':
        [this.answer, this.flags] = [[], undefined];
        this.question = { prompt: message.prompt, password: message.secret };
        return this.send('stdin', 'input_request', this.question, this.running!.header);
      case 'flags':
        this.flags = message;
        return this.passAnswer();
      case 'changed':
        this.store(message.files);
        if (this.running?.header.msg_type !== 'execute_request') {
          void this.storing.then(() => this.takeWarnings().forEach(this.around.warn));
        }
        return;
      case 'reply':
        return this.running?.finish(message.content);
      case 'failed':
        return this.running?.finish('');
    }
  }

  private takeAnswer(text: string): void {
    if (!this.running) return;
    if (text.length > LONGEST_TEXT) {
      const refusal = `In a browser, an answer may have at most ${LONGEST_TEXT} characters.\n`;
      this.send('iopub', 'stream', { name: 'stderr', text: refusal }, this.running.header);
      return this.send('stdin', 'input_request', this.question, this.running.header);
    }
    this.answer = partsOf(text);
    this.passAnswer();
  }

  private passAnswer(): void {
    if (!this.flags || !this.answer.length) return;
    writePart(this.answer.shift()!, this.flags.bits, this.flags.done);
    this.flags = undefined;
  }

  private send(channel: string, msgType: string, content: object, parentHeader: KernelMessage.IHeader): void {
    const { session } = parentHeader;
    this.options.sendMessage(this.around.createMessage({ channel, msgType, content, parentHeader, session }));
  }
}
