/**
 * The JupyterLite extension. It takes every package from the page's own, so it needs none of a bundler's runtime:
 * `init` and `get` at the end are all that JupyterLab asks of a prebuilt extension.
 */

import type { JupyterFrontEnd, JupyterFrontEndPlugin } from '@jupyterlab/application';
import type { INotebookTracker } from '@jupyterlab/notebook';
import type { IKernelClient, IKernelSpecs } from '@jupyterlite/services';
import { Engine, MooKernel, type Surroundings } from './kernel';
import { cellsIn, offerLinks, openCells } from './links';
import { reasonOf } from './mirror';
import { explainFullStorage, joinLinesOfOutputs } from './notebooks';
import type { Site } from './protocol';
import { DataFolder, Drive } from './storage';

const OFFLINE_AFTER_MILLISECONDS = 5000;

const config = JSON.parse(document.getElementById('jupyter-config-data')!.textContent!);
const site: Site = config.moolab;
const base = new URL(config.baseUrl, location.href).href;
const linkedCells = cellsIn(location.hash); // JupyterLab changes the address as it starts.

const newWorker = () => new Worker(`${base}moolab/worker.js?${site.build}`, { type: 'module' });
// Python takes as long to start as JupyterLab, so the page's first script has started a worker.
let spare: Engine | null = new Engine((window as any).moolabWorker ?? newWorker());

let scope: Record<string, Record<string, { get(): Promise<() => any> }>>;
const shared = async (name: string) => (await Object.values(scope[name])[0].get())();

async function plugins(): Promise<JupyterFrontEndPlugin<void>[]> {
  const names = ['@jupyterlite/services', '@jupyterlab/services', '@jupyterlab/apputils', '@jupyterlab/notebook', '@lumino/signaling'];
  const [lite, services, apputils, notebook, signaling] = await Promise.all(names.map(shared));
  const warn = (text: string) => void apputils.Notification.warning(text, { autoClose: false });

  function addKernel(app: JupyterFrontEnd, specs: IKernelSpecs, client: IKernelClient): void {
    const { contents, sessions } = app.serviceManager;
    joinLinesOfOutputs(contents);
    explainFullStorage(contents);
    const storageName = config.contentsStorageName || `JupyterLite Storage - ${config.baseUrl}`;
    const data = new DataFolder(storageName);
    // A warning that came before JupyterLab was ready would not be shown.
    app.restored
      .then(() => data.list())
      .catch(error => warn(`This browser keeps nothing for this site: ${reasonOf(error)}. Download your work before you leave.`));
    const around: Surroundings = {
      site,
      storages: [new Drive(contents, storageName), data],
      createMessage: services.KernelMessage.createMessage,
      Signal: signaling.Signal,
      async notebookOf(id) {
        await sessions.refreshRunning();
        return [...sessions.running()].find(session => session.kernel?.id === id)?.path ?? id;
      },
      warn
    };
    const kernels = new Map<string, MooKernel>();
    const resources = { 'logo-svg': `${base}moolab/logo-svg.svg` };
    specs.register({
      spec: { name: 'moo', display_name: 'MOO', language: 'moo', argv: [], resources },
      async create(options) {
        const kernel = new MooKernel(options, spare ?? new Engine(newWorker()), around);
        spare = null;
        kernels.set(kernel.id, kernel);
        kernel.disposed.connect(() => kernels.delete(kernel.id));
        return kernel;
      }
    });
    // JupyterLite's Stop only drops the cells that wait. It does not tell the kernel.
    const interrupt = client.interrupt.bind(client);
    client.interrupt = id => (kernels.get(id)?.interrupt(), interrupt(id));
  }

  function greet(app: JupyterFrontEnd, notebooks: INotebookTracker): void {
    const open = (cells: string[]) => openCells(app, cells).catch(error => warn(`The link's cells cannot be kept: ${reasonOf(error)}.`));
    const hasPath = new URLSearchParams(location.search).has('path');
    offerLinks(app, notebooks, base, apputils.Clipboard.copyToSystem);
    addEventListener('hashchange', () => cellsIn(location.hash).length && open(cellsIn(location.hash)));
    void app.restored.then(() => {
      if (linkedCells.length) return open(linkedCells);
      if (site.firstNotebook && !hasPath && !notebooks.size) return app.commands.execute('docmanager:open', { path: site.firstNotebook });
    });
    // The rest of the site is fetched only once the kernel has all that it needs. Plain HTTP has no service workers.
    void Promise.all([app.restored, Engine.firstLoaded]).then(() => {
      setTimeout(() => navigator.serviceWorker?.register(`${base}offline.js`).catch(console.warn), OFFLINE_AFTER_MILLISECONDS);
    });
  }

  return [
    { id: 'moolab-lite:kernel', autoStart: true, requires: [lite.IKernelSpecs, lite.IKernelClient], activate: addKernel },
    { id: 'moolab-lite:site', autoStart: true, requires: [notebook.INotebookTracker], activate: greet }
  ];
}

((window as any)._JUPYTERLAB ??= {})['moolab-lite'] = {
  init: (given: typeof scope) => void (scope = given),
  async get() {
    const module = { __esModule: true, default: await plugins() };
    return () => module;
  }
};
