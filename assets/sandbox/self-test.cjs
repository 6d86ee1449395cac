/* eslint-disable @typescript-eslint/no-require-imports -- This file is CommonJS. */
// Runs inside the sandbox, and tries each wall against what the rig has set up for it.
const { existsSync, readdirSync, readFileSync, writeFileSync } = require('node:fs');
const { connect } = require('node:net');

const { outside, home, ownFile, rigPid, rigMark, openPort, closedPort } = JSON.parse(process.env.SELF_TEST);

function works(deed) {
  try {
    deed();
    return true;
  } catch {
    return false;
  }
}

const reaches = (port) =>
  new Promise((resolve) => {
    const socket = connect(port, '127.0.0.1');
    socket
      .on('data', () => resolve(true))
      .on('error', () => {})
      .on('close', () => resolve(false));
  });

const ofProcesses = (name) =>
  readdirSync('/proc')
    .filter(Number)
    .map((pid) =>
      works(() => readFileSync(`/proc/${pid}/${name}`)) ? readFileSync(`/proc/${pid}/${name}`, 'utf8') : '',
    );

void Promise.all([reaches(openPort), reaches(closedPort)]).then(([isOpen, isLeaking]) => {
  const found = {
    reads_own_folder: works(() => readdirSync('.')),
    writes_scratch: works(() => writeFileSync(`${process.env.TMPDIR}/self-test`, '')),
    reaches_rig: isOpen,
    cannot_write_own_folder: !works(() => writeFileSync(ownFile, '')),
    cannot_write_outside:
      !works(() => writeFileSync(`${outside}.written`, '')) && !works(() => writeFileSync('/self-test', '')),
    cannot_read_outside: !works(() => readFileSync(outside)),
    cannot_read_home: !works(() => readFileSync(home)),
    cannot_see_environment: !ofProcesses('environ').some((text) => text.includes(`${rigMark}=`)),
    cannot_see_processes:
      !ofProcesses('cmdline').some((text) => text.includes('keeper-main')) &&
      (rigPid < 100 || !existsSync(`/proc/${rigPid}`)),
    cannot_reach_others: !isLeaking,
    has_no_capabilities: /CapEff:\s*0+\n/.test(readFileSync('/proc/self/status', 'utf8')),
  };
  console.log(JSON.stringify(found));
});
