import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import tseslint from 'typescript-eslint';

// A folder of src/ imports only from the folders before it.
const layers = [
  'support',
  'text',
  'audio',
  'channel',
  'speech',
  'measure',
  'records',
  'livekit',
  'phone',
  'run',
  'witnesses',
  'connectors',
  'replay',
  'call',
  'redteam',
  'trials',
  'campaign',
  'analysis',
  'verify',
  'report',
  'doctor',
  'commands',
  'api',
  'vitest',
  'cli',
];

export default defineConfig(
  { ignores: ['**/dist', '**/.venv', '**/.peers', 'native', 'voicelane-runs'] },
  js.configs.recommended,
  tseslint.configs.recommended,
  { languageOptions: { globals: globals.node } },
  { files: ['tests/browser/**'], languageOptions: { globals: globals.browser } },
  {
    files: ['tests/**', 'vitest.config.ts'],
    ignores: ['tests/support/real-time.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'Property[key.name="retry"]', message: 'Only real time is a reason to retry: use REAL_TIME.' },
      ],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [tseslint.configs.recommendedTypeChecked],
    languageOptions: { parserOptions: { projectService: true } },
    rules: { '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }] },
  },
  layers.slice(0, -1).map((layer, index) => ({
    files: [`src/${layer}/**/*.{ts,tsx}`],
    rules: {
      'no-restricted-imports': [
        'error',
        {
          patterns: [
            {
              regex: `^(\\.\\./)+(${layers.slice(index + 1).join('|')})/`,
              message: `${layer}/ may not import from a later layer.`,
            },
          ],
        },
      ],
    },
  })),
  {
    files: ['src/call/callers/**/*.ts'],
    rules: {
      'no-restricted-syntax': [
        'error',
        { selector: 'ImportDeclaration[source.value=/checks|judged-call/]', message: 'No caller reads the judge.' },
      ],
    },
  },
);
