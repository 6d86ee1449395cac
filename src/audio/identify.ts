import { extname } from 'node:path';
import { AAC_SYNC, type AacLayout, aacLayout } from './aac.js';
import { aiffLayout, isAiff } from './aiff-layout.js';
import { type FileBytes, type FixedCoding, fixedBlocks, type Layout } from './layout.js';
import { ffmpegCommand, refusal, unsupported } from './refusals.js';
import { isWav, wavLayout } from './wav-layout.js';

const HEAD_BYTES = 64;
const ID3V1_BYTES = 128;
const MAX_LEADING_TAGS = 16;

type Headerless = [extension: string, format: [FixedCoding, number]];
const spelt = (names: string, ...format: Headerless[1]): Headerless[] =>
  names.split(' ').map((name) => [`.${name}`, format]);

/** The files of Asterisk and FreeSWITCH, which only their names describe. */
const HEADERLESS = new Map<string, Headerless[1]>([
  ...spelt('ulaw ul mu ulw mulaw pcmu', 'ulaw', 8000),
  ...spelt('alaw al alw pcma', 'alaw', 8000),
  ...spelt('gsm', 'gsm', 8000),
  ...spelt('g722', 'g722', 16_000),
  ...spelt('sln slin', 's16', 8000),
  ...[12, 16, 24, 32, 44, 48, 96, 192].flatMap((kHz) =>
    spelt(`sln${kHz} slin${kHz}`, 's16', kHz === 44 ? 44_100 : kHz * 1000),
  ),
]);

/** Formats that we cannot decode are listed too, so that a folder's files are refused by name and not passed over. */
export const AUDIO_EXTENSIONS: ReadonlySet<string> = new Set([
  ...'.wav .wav16 .wav49 .flac .mp3 .ogg .oga .opus .aac .aif .aiff .aifc'.split(' '),
  ...HEADERLESS.keys(),
  ...'.m4a .mp4 .3gp .webm .mka .amr .awb .caf .wma .au .spx .g729 .mp2 .w64 .wv .sph .raw .pcm'.split(' '),
]);

/** Marks long enough that headerless audio does not begin with one by chance. */
const FOREIGN: readonly [RegExp, string][] = [
  [/^.{4}ftyp3g/s, '3GP'],
  [/^.{4}ftyp/s, 'M4A or MP4'],
  [/^.E\xdf\xa3.*webm/s, 'WebM'],
  [/^.E\xdf\xa3/s, 'Matroska'],
  [/^#!AMR/, 'AMR'],
  [/^caff\0/, 'CAF'],
  [/^\.snd\0/, 'Sun AU'],
  [/^0&\xb2u\x8ef/, 'WMA'],
  [/^riff\.\x91/, 'Wave64'],
  [/^RIFF.{4}AVI /s, 'AVI'],
  [/^NIST_1A/, 'NIST SPHERE'],
  [/^wvpk/, 'WavPack'],
  [/^OggS.{24}Speex/s, 'Ogg Speex'],
];

/** Sync words, which headerless audio may well begin with. */
const MP3_SYNC = /^\xff[\xe2\xe3\xf2\xf3\xfa\xfb]/;
const MP2_SYNC = /^\xff[\xf4\xf5\xfc\xfd]/;

/** Taggers put ID3 before and after more than MP3. */
function withoutTags(file: FileBytes): { startByte: number; endByte: number } {
  let startByte = 0;
  for (let count = 0; count < MAX_LEADING_TAGS; count++) {
    const tag = file.at(startByte, 10);
    if (tag.length < 10 || tag.toString('latin1', 0, 3) !== 'ID3' || tag[3]! > 4) break;
    const hasFooter = (tag[5]! & 0x10) !== 0;
    startByte += tag.subarray(6).reduce((size, byte) => size * 128 + (byte & 0x7f), 0) + (hasFooter ? 20 : 10);
  }
  const last = file.sizeBytes - ID3V1_BYTES;
  const endByte = last > startByte && file.at(last, 3).toString('latin1') === 'TAG' ? last : file.sizeBytes;
  return { startByte: Math.min(startByte, endByte), endByte };
}

function headerlessLayout({ sizeBytes }: FileBytes, coding: FixedCoding, sampleRateHz: number): Layout {
  const format = fixedBlocks(coding, sampleRateHz);
  const blocks = { ...format, frames: Math.floor(sizeBytes / format.blockBytes) * format.blockFrames };
  const flaw = sizeBytes % format.blockBytes === 0 ? undefined : 'cut-short';
  return { coding, startByte: 0, endByte: sizeBytes, blocks, flaw };
}

/** Content decides. The name counts only for a file that has no header. */
export function identify(file: FileBytes): Layout | AacLayout {
  const { path } = file;
  if (file.sizeBytes === 0) throw refusal(path, 'it is empty. Record or export it again.');
  const place = withoutTags(file);
  const head = file.at(place.startByte, HEAD_BYTES).toString('latin1');
  for (const [mark, name] of FOREIGN) if (mark.test(head)) throw unsupported(path, name);
  if (head.startsWith('version https://git-lfs')) throw refusal(path, 'it is a Git LFS pointer. Run "git lfs pull".');
  if (isWav(head)) {
    if (place.startByte > 0) throw unsupported(path, 'WAV behind an ID3 tag');
    return wavLayout(file);
  }
  if (isAiff(head)) {
    if (place.startByte > 0) throw unsupported(path, 'AIFF behind an ID3 tag');
    return aiffLayout(file);
  }
  if (head.startsWith('fLaC')) return { coding: 'flac', ...place };
  if (head.startsWith('OggS')) return { coding: 'ogg', ...place };
  const extension = extname(path).toLowerCase();
  const headerless = HEADERLESS.get(extension);
  if (headerless && place.startByte === 0) return headerlessLayout(file, ...headerless);
  if (extension === '.g729') throw unsupported(path, 'G.729', { input: '-f g729' });
  if (extension === '.raw' || extension === '.pcm') {
    const convert = ffmpegCommand(path, { input: '-f s16le -ar 16000 -ac 1' });
    const fix = `Name it .ulaw, .alaw, .sln (8 kHz) or .sln16, or convert it with its true format: ${convert}`;
    throw refusal(path, `it has no header to give its coding and rate. ${fix}`);
  }
  if (AAC_SYNC.test(head)) return aacLayout(file, place);
  if (MP2_SYNC.test(head)) throw unsupported(path, 'MP2');
  if (MP3_SYNC.test(head) || place.startByte > 0 || extension === '.mp3') return { coding: 'mp3', ...place };
  throw refusal(path, `it is damaged, or is not WAV, FLAC, MP3 or Ogg. If it is audio: ${ffmpegCommand(path)}`);
}
