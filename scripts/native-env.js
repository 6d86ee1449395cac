const X64 = ['SSE42', 'AVX', 'AVX2', 'FMA', 'F16C', 'BMI2'];

/** The environment in which cargo builds transcribe.cpp. Builds and lints share it, so neither redoes the other's work. */
export const nativeEnv = {
  ...process.env,
  TRANSCRIBE_CMAKE_ARGS: [
    '-DTRANSCRIBE_USE_SYSTEM_BLAS=OFF',
    '-DGGML_NATIVE=OFF',
    ...(process.arch === 'x64' ? X64.map((feature) => `-DGGML_${feature}=ON`) : []),
  ].join(' '),
};
