import { readFileSync } from 'node:fs';
import { runInNewContext } from 'node:vm';
import { expect, test } from 'vitest';
import { packagePath } from '../../../src/support/paths.js';

const UNITS = { KiB: 2 ** 10, MiB: 2 ** 20, MB: 1e6, s: 1000, hour: 3_600_000, hours: 3_600_000 };

/** Most limits are private to their file, so they are read from its text. */
function constantIn(file, path) {
  const source = readFileSync(packagePath('src', file), 'utf8');
  const valueOf = (name) => {
    const [, expression] =
      new RegExp(`const ${name}\\b[^=]*= ([^;]+);`).exec(source) ?? expect.fail(`no ${name} in ${file}`);
    const others = expression.match(/\b[A-Z][A-Z_]+\b/g) ?? [];
    return runInNewContext(`(${expression})`, Object.fromEntries(others.map((other) => [other, valueOf(other)])));
  };
  const [name, field] = path.split('.');
  return field ? valueOf(name)[field] : valueOf(name);
}

test('every figure of docs/limits.md is that of its constant', () => {
  const rows = readFileSync(packagePath('docs', 'limits.md'), 'utf8')
    .split('\n')
    .filter((line) => /^\| (?!What |-|\*\*)/.test(line))
    .map((line) => line.split('|').map((cell) => cell.trim()));
  expect(rows.length).toBeGreaterThan(30);
  for (const [, what, most, , constant] of rows) {
    const [figure, unit] = most.replaceAll(',', '').split(' ');
    expect.soft(figure * (UNITS[unit] ?? 1), what).toBe(constantIn(...constant.replaceAll('`', '').split(' ')));
  }
});
