// Writes THIRD-PARTY-NOTICES.txt: the licence of everything that is linked into the addon, on any platform.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const LICENCE_FILE = /^(licen[cs]e|unlicense|copying|notice)/i;
const MIT_TERMS = /Permission is hereby granted.*/s.exec(readFileSync('LICENSE', 'utf8'))[0].trim();
/** Compiled code whose notice stands only at the head of its source. */
const SOURCE_NOTICES = { 'transcribe-cpp-sys': ['ggml/src/ggml-cpu/llamafile/sgemm.cpp'] };

const { packages, resolve } = JSON.parse(
  execFileSync('cargo', ['metadata', '--locked', '--format-version', '1', '--manifest-path', 'native/Cargo.toml'], {
    maxBuffer: Infinity,
  }),
);
const crateOf = (id) => packages.find((crate) => crate.id === id);

/** Build scripts and macros run in the compiler, and nothing of them is linked. */
function linkedCrates() {
  const ids = new Set([resolve.root]);
  for (const id of ids) {
    for (const { pkg, dep_kinds: kinds } of resolve.nodes.find((node) => node.id === id).deps) {
      const isMacro = crateOf(pkg).targets.some(({ kind }) => kind.includes('proc-macro'));
      if (!isMacro && kinds.some(({ kind }) => kind === null)) ids.add(pkg);
    }
  }
  return [...ids].slice(1).map(crateOf);
}

/** A crate that wraps a C library keeps it, with its licence, one folder down. */
function licenceFiles(dir, depth = 1) {
  return readdirSync(dir, { withFileTypes: true }).flatMap((entry) => {
    const path = join(dir, entry.name);
    if (entry.isDirectory()) return depth > 0 ? licenceFiles(path, depth - 1) : [];
    return LICENCE_FILE.test(entry.name) ? [path] : [];
  });
}

function textsOf({ name, license, authors, manifest_path: manifest }) {
  const dir = dirname(manifest);
  const texts = [
    ...licenceFiles(dir).map((path) => readFileSync(path, 'utf8')),
    ...(SOURCE_NOTICES[name] ?? []).map((path) => readFileSync(join(dir, path), 'utf8').split(/\r?\n\r?\n/)[0]),
  ];
  if (texts.length > 0) return texts.map((text) => text.trim());
  if (license !== 'MIT') throw new Error(`${name} (${license}) comes with no licence text. Add one for it here.`);
  return [`Copyright (c) ${authors.join(', ') || `the authors of ${name}`}\n\n${MIT_TERMS}`];
}

const crates = linkedCrates().sort((a, b) => a.name.localeCompare(b.name, 'en'));
const holders = new Map([[`Copyright (c) The Rust Project Contributors\n\n${MIT_TERMS}`, ["Rust's standard library"]]]);
for (const crate of crates) {
  for (const text of textsOf(crate)) holders.set(text, [...(holders.get(text) ?? []), crate.name]);
}

const sections = [
  [
    "Voicelane's addon (native/) holds these Rust crates, unchanged. The source of each is at the address given, and",
    '"cargo vendor" in native/ fetches these very versions. The notices of the code in report.html are in',
    'dist/page/licences.txt.\n',
    ...crates.map(({ name, version, license, repository }) => `${name} ${version} (${license}) ${repository ?? ''}`),
  ].join('\n'),
  ...[...holders].map(([text, names]) => `For ${names.join(', ')}:\n\n${text}`),
];
writeFileSync('THIRD-PARTY-NOTICES.txt', `${sections.join(`\n\n${'='.repeat(80)}\n\n`)}\n`);
