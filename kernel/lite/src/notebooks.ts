/** Where JupyterLite's files fall short of a Jupyter server's. */

import type { Contents } from '@jupyterlab/services';

const FULL = "This browser's storage is full. Download your work from the File menu, and delete files that you do not need.";

/** The browser's error has no message, so JupyterLab's dialog would be empty. Opening a site's file stores a copy. */
export function explainFullStorage(contents: Contents.IManager): void {
  for (const name of ['get', 'save', 'newUntitled', 'rename', 'copy', 'createCheckpoint'] as const) {
    const plain: (...given: any[]) => Promise<any> = contents[name].bind(contents);
    contents[name] = (...given: any[]) =>
      plain(...given).catch(error => {
        throw error?.name === 'QuotaExceededError' ? Object.assign(new Error(FULL), { name: error.name }) : error;
      });
  }
}

/** A notebook's file splits each output into lines. Jupyter's server joins them, and JupyterLite shows commas. */
export function joinLinesOfOutputs(contents: Contents.IManager): void {
  const get = contents.get.bind(contents);
  contents.get = async (path, options) => {
    const model = await get(path, options);
    for (const cell of (model.type === 'notebook' && model.content?.cells) || []) {
      for (const { data = {} } of cell.outputs ?? []) {
        for (const [type, value] of Object.entries(data)) {
          if (Array.isArray(value) && !type.endsWith('json')) data[type] = value.join('');
        }
      }
    }
    return model;
  };
}
