import type { OperatorKind } from './operator-kind.js';
import { interference, noise } from './operators/added-sound.js';
import { codecs } from './operators/codecs.js';
import { mishear } from './operators/mishear.js';
import { reverb } from './operators/reverb.js';
import { bandpass, clip, gain, resample } from './operators/shaping.js';
import { webAudio } from './operators/web-audio.js';
import { echo } from './operators/echo.js';
import { jitter } from './operators/jitter.js';

const ROOM_OPERATORS: readonly OperatorKind[] = [noise, interference, reverb, gain, clip, bandpass, resample, webAudio];
export const LINE_OPERATORS = codecs;
export const TEXT_OPERATORS: readonly OperatorKind[] = [mishear];
export const SOUND_OPERATORS = [...ROOM_OPERATORS, ...LINE_OPERATORS];
export const OPERATORS = [...SOUND_OPERATORS, echo, jitter, ...TEXT_OPERATORS];

export interface Preset {
  readonly name: string;
  readonly summary: string;
  /** Operators only. */
  readonly chain: string;
}

const WIDE_BAND = 'bandpass:lowHz=50:highHz=7000';

/** Stored runs name these, so a preset keeps its chain: add a new one rather than change one. */
export const PRESETS: readonly Preset[] = [
  { name: 'clean', summary: 'Changes nothing', chain: '' },
  { name: 'pstn', summary: 'A North American landline', chain: 'bandpass,g711u' },
  { name: 'pstn-eu', summary: 'A European landline', chain: 'bandpass,g711a' },
  { name: 'voip-g729', summary: 'A cheap VoIP trunk', chain: 'bandpass,g729:lossPercent=2:burstMs=40' },
  { name: 'hd-voice', summary: 'A wideband desk phone', chain: `${WIDE_BAND},g722` },
  // The codec step has this name too, so the two must mean the same.
  { name: 'gsm', summary: 'A 2G mobile with good reception', chain: 'gsm' },
  {
    name: 'mobile-nb',
    summary: 'A mobile with poor reception, through a landline trunk',
    chain: 'bandpass,amr-nb:bitrateKbps=5.9:lossPercent=3:burstMs=60,g711u',
  },
  { name: 'volte', summary: 'A 4G mobile', chain: `${WIDE_BAND},amr-wb:bitrateKbps=12.65:lossPercent=1:burstMs=40` },
  {
    name: 'webrtc-lossy',
    summary: 'A browser on bad Wi-Fi',
    chain: 'opus:bitrateKbps=24:fec=true:lossPercent=10:burstMs=60:jitterMs=15',
  },
  {
    name: 'speakerphone',
    summary: 'A landline across a meeting room',
    chain: 'reverb:rt60Ms=500:drrDb=0,noise:kind=pink:snrDb=25,bandpass,g711u',
  },
  {
    name: 'echoing',
    summary: 'A landline that returns the agent its own voice. For calls only',
    chain: 'echo:delayMs=120:lossDb=12,bandpass,g711u',
  },
  {
    name: 'cafe',
    summary: 'A mobile in a crowd, with a talker at the next table',
    chain: 'reverb:rt60Ms=600:drrDb=15,interference:ratioDb=15,noise:kind=babble:snrDb=12,bandpass,amr-nb,g711u',
  },
  {
    name: 'car',
    summary: 'A hands-free mobile on the motorway',
    chain:
      'reverb:rt60Ms=80:drrDb=3,noise:kind=brown:snrDb=0,noise:kind=pink:snrDb=15,bandpass,amr-nb:lossPercent=1:burstMs=40,g711u',
  },
];
