import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

/** A stated baseline in place of the building machine's own processor. native/src/speech_model.rs checks for it. */
const X64_BASELINE = ['SSE42', 'AVX', 'AVX2', 'FMA', 'F16C', 'BMI2'];
const ADDITIONS = fileURLToPath(new URL('../native/src/runtime/build.cmake', import.meta.url)).replaceAll('\\', '/');
const additionsHash = createHash('sha256')
  .update(readFileSync(ADDITIONS))
  .update(readFileSync(ADDITIONS.replace(/build.cmake$/, 'products.c')))
  .digest('hex');

/** The environment in which cargo builds transcribe.cpp. Builds and lints share it, so neither redoes the other's work. */
export const nativeEnv = {
  ...process.env,
  TRANSCRIBE_CMAKE_ARGS: [
    `-DCMAKE_PROJECT_transcribe_INCLUDE="${ADDITIONS}"`,
    // Cargo watches these arguments, and not those files.
    `-DVOICELANE_ADDITIONS=${additionsHash}`,
    // The addon must not need a library that only the building machine has.
    '-DTRANSCRIBE_USE_SYSTEM_BLAS=OFF',
    // The runtime never uses it.
    '-DGGML_CPU_REPACK=OFF',
    '-DGGML_NATIVE=OFF',
    // With MSVC, cargo's cmake replaces the release flags with its own, which do not optimise.
    ...(process.platform === 'win32'
      ? ['C', 'CXX'].map((it) => `-DCMAKE_${it}_FLAGS_RELEASE="/O2 /Ob2 /DNDEBUG"`)
      : []),
    ...(process.arch === 'x64' ? X64_BASELINE.map((feature) => `-DGGML_${feature}=ON`) : []),
  ].join(' '),
};
