import { defineConfig } from 'vitest/config';

// Recognition and synthesis starve real-time audio, so the groups run one after another.
const project = (name, groupOrder, options = {}) => ({
  test: { name, include: [`tests/${name}/**/*.test.ts`], sequence: { groupOrder }, testTimeout: 60_000, ...options },
});
// The first run of these downloads a model or builds the server.
const heavy = { fileParallelism: false, testTimeout: 600_000, hookTimeout: 1_200_000 };

export default defineConfig({
  test: {
    projects: [
      project('unit', 0, { maxWorkers: 2 }),
      project('browser', 1, heavy),
      project('speech', 1, heavy),
      project('livekit', 2, heavy),
      project('phone', 2, heavy),
      project('faults', 3, heavy),
      project('agents', 4, heavy),
      project('conformance', 5, heavy),
      project('spoken', 5, heavy),
      project('model', 5, heavy),
      // From a git URL, the set-up builds the addon from nothing.
      project('install', 6, { ...heavy, hookTimeout: 2_400_000 }),
    ],
  },
});
