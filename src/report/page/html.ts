import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { causeOf, RigError } from '../../support/errors.js';
import { packagePath } from '../../support/paths.js';
import type { EmbeddedAudio, PageData } from './page-data.js';

function bundled(name: string): string {
  try {
    return readFileSync(packagePath('dist', 'page', name), 'utf8');
  } catch (error) {
    throw new RigError(`The page's script did not load (${causeOf(error)}). Build it with "npm run build".`);
  }
}

/** With no "<" left in it, no text can end the element or open a comment. */
export const inertJson = (value: unknown): string => JSON.stringify(value).replaceAll('<', '\\u003c');

export function pageHtml(data: PageData, audio: Record<string, EmbeddedAudio> = {}): string {
  const script = bundled('page.js');
  // Only this very script runs, and all that it may load is the audio beside the page.
  const policy = [
    "default-src 'none'",
    `script-src 'sha256-${createHash('sha256').update(script).digest('base64')}' 'wasm-unsafe-eval'`,
    "style-src 'unsafe-inline'",
    'img-src data:',
    "media-src blob: file: 'self'",
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="referrer" content="no-referrer">
<title>Voicelane</title>
<link rel="icon" href="data:,">
<style>${bundled('page.css')}</style>
</head>
<body>
<noscript>This page needs JavaScript. Its figures are also in report.json.</noscript>
<div id="page"></div>
<script type="application/json" id="data">${inertJson(data)}</script>
<script type="application/json" id="licences">${inertJson(bundled('licences.txt'))}</script>
<script>${script}</script>
<script type="application/json" id="audio">${inertJson(audio)}</script>
</body>
</html>
`;
}
