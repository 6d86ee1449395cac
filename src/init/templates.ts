// The files that `init` writes.
import { stringify } from 'yaml';
import { shellWord } from '../audio/refusals.js';
import { packageVersion } from '../support/paths.js';
import type { Project } from './survey.js';

export const AGENT_FILE = 'voicelane.agent.yaml';
export const SCENARIO_DIR = 'voicelane-scenarios';
const operand = (path: string): string => shellWord(path.startsWith('-') ? `./${path}` : path);

const venvOf = ({ has }: Project): string | undefined => ['.venv', 'venv'].find(has);

function commandOf(project: Project): string {
  const { kind, path, has } = project;
  if (kind === 'livekit-node') return `${/\.[cm]?ts$/.test(path) ? 'npx tsx' : 'node'} ${operand(path)} start`;
  const venv = venvOf(project);
  const python = has('uv.lock')
    ? 'uv run python'
    : venv
      ? `${venv}/${has(`${venv}/Scripts`) ? 'Scripts' : 'bin'}/python`
      : 'python3';
  return `${python} ${operand(path)} ${kind === 'pipecat' ? '--transport twilio --host 127.0.0.1 --port 7860' : 'start'}`;
}

export function agentFile(project: Project): string {
  const envFile = ['.env.local', '.env'].find(project.has);
  const socket = project.kind === 'pipecat' && {
    websocket: { url: 'ws://127.0.0.1:7860/ws', protocol: 'twilio' },
    witness: 'pipecat',
  };
  return `${stringify({ command: commandOf(project), ...socket, envFile }, { lineWidth: 0 })}# Test calls run its tools. Write "sandboxed" once they have no real effect.\ntools: live\n`;
}

export const FIRST_SCENARIO = `# It passes if the agent answers, and can be heard. Make it yours: see docs/scenarios.md.
turns:
  - say: Hello, what can you help me with?
# expect:
#   tool: { name: book_table, args: { people: 4 } }
`;

export const firstCommand = ({ kind, path }: Project): string =>
  `npx voicelane ${kind === 'recordings' ? `replay ${operand(path)}` : `call ${SCENARIO_DIR} --agent ${AGENT_FILE}`} --channel pstn`;

function agentSteps(project: Project): object[] {
  const { kind, has } = project;
  if (kind === 'recordings' || kind === 'livekit-node') return [];
  const venv = venvOf(project) ?? '.venv';
  const install = has('uv.lock')
    ? 'pipx install uv && uv sync'
    : `python3 -m venv ${venv} && ${venv}/bin/pip install ${has('requirements.txt') ? '-r requirements.txt' : '.'} && echo "$PWD/${venv}/bin" >> "$GITHUB_PATH"`;
  return [{ name: "Install the agent's packages", run: install }];
}

export function workflow(project: Project): string {
  const envFile = project.kind === 'recordings' ? undefined : ['.env.local', '.env'].find(project.has);
  const baseline = { path: 'baseline', key: 'voicelane-baseline-${{ github.sha }}' };
  const isMain = "github.event_name == 'push' && github.ref_name == github.event.repository.default_branch";
  const steps = [
    { uses: 'actions/checkout@v5', with: { 'persist-credentials': false } },
    { uses: 'actions/setup-node@v5', with: { 'node-version': 22 } },
    { name: 'Install Voicelane, whose tarball holds the built addon', run: 'npm install' },
    ...agentSteps(project),
    ...(envFile
      ? [
          {
            name: "Write the agent's keys",
            env: { AGENT_ENV: '${{ secrets.AGENT_ENV }}' },
            run: `printenv AGENT_ENV >> ${envFile}`,
          },
        ]
      : []),
    {
      uses: 'actions/cache@v4',
      with: {
        path: '~/.cache/voicelane/models\n~/.cache/voicelane/livekit-server\n',
        key: `voicelane-models-${packageVersion()}`,
      },
    },
    {
      name: "Fetch the main branch's run",
      uses: 'actions/cache/restore@v4',
      with: { ...baseline, 'restore-keys': 'voicelane-baseline-' },
    },
    {
      name: 'Test',
      run: `${firstCommand(project)} --out run --no-evidence --junit run/junit.xml --markdown "$GITHUB_STEP_SUMMARY"`,
    },
    {
      name: "Compare with the main branch's run",
      if: "${{ !cancelled() && github.event_name == 'pull_request' && hashFiles('baseline/report.json') != '' && hashFiles('run/report.json') != '' }}",
      run: 'npx voicelane compare baseline/report.json run --markdown "$GITHUB_STEP_SUMMARY" || [ $? = 3 ] # 3: too few trials to tell',
    },
    { if: isMain, run: 'mkdir -p baseline && cp run/report.json baseline/' },
    { if: isMain, uses: 'actions/cache/save@v4', with: baseline },
    {
      if: '${{ !cancelled() }}',
      uses: 'actions/upload-artifact@v4',
      with: { name: 'voicelane', path: 'run/report.*\nrun/junit.xml\n' },
    },
  ];
  const job = { 'runs-on': 'ubuntu-24.04', 'timeout-minutes': 45, steps };
  const whole = {
    name: 'Voicelane',
    on: { pull_request: {}, push: { branches: ['main', 'master'] } },
    permissions: { contents: 'read' },
    jobs: { voicelane: job },
  };
  return stringify(whole, { lineWidth: 0, aliasDuplicateObjects: false });
}
