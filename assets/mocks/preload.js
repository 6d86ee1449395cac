// Node loads this from NODE_OPTIONS when Voicelane mocks a worker's tools. It waits for the framework to be imported.
import { Module, register } from 'node:module';
import { install } from './install.js';

register('./import-hook.js', import.meta.url);

const realRequire = Module.prototype.require;
Module.prototype.require = function (id) {
  const exported = realRequire.call(this, id);
  if (id === '@livekit/agents') install(exported);
  return exported;
};
