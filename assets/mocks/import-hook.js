const ENTRY = /\/@livekit\/agents\/dist\/index\.js$/;
const INSTALLER = new URL('install.js', import.meta.url).href;

/** Makes the framework's entry hand itself over, once it has loaded. */
export async function load(url, context, nextLoad) {
  const loaded = await nextLoad(url, context);
  if (!ENTRY.test(url)) return loaded;
  const lines = [
    Buffer.from(loaded.source).toString(),
    `import * as voicelaneSelf from ${JSON.stringify(url)};`,
    `import { install as voicelaneInstall } from ${JSON.stringify(INSTALLER)};`,
    'voicelaneInstall(voicelaneSelf);',
  ];
  return { ...loaded, source: lines.join('\n') };
}
