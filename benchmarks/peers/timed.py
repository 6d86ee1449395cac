"""Times the Python peers for signal.js, inside one process and on one thread.

Arguments: an impulse response, a talker, a long recording and where to write its
degraded copy, then each clip and its degraded copy.
Each line of input names a peer and a number of passes; each line of output is JSON.
"""

import json
import sys
import time

import audiomentations
import pystoi
import soundfile

RATE_HZ, NARROW_RATE_HZ = 16_000, 8000
LOW_HZ, HIGH_HZ = 300, 3400


def build_chain(response_path, talker_path):
    centre_hz = (LOW_HZ + HIGH_HZ) / 2
    width = (HIGH_HZ - LOW_HZ) / centre_hz
    return audiomentations.Compose(
        [
            audiomentations.ApplyImpulseResponse(response_path, p=1),
            audiomentations.AddBackgroundNoise(
                talker_path, min_snr_db=10, max_snr_db=10, p=1
            ),
            audiomentations.AddGaussianSNR(min_snr_db=15, max_snr_db=15, p=1),
            # Its gentlest and so quickest filter.
            audiomentations.BandPassFilter(
                min_center_freq=centre_hz,
                max_center_freq=centre_hz,
                min_bandwidth_fraction=width,
                max_bandwidth_fraction=width,
                min_rolloff=12,
                max_rolloff=12,
                p=1,
            ),
            audiomentations.Resample(
                min_sample_rate=NARROW_RATE_HZ, max_sample_rate=NARROW_RATE_HZ, p=1
            ),
        ]
    )


def degrade_file(chain, input_path, output_path):
    samples, rate_hz = soundfile.read(input_path, dtype="float32")
    degraded = chain(samples, rate_hz)
    soundfile.write(output_path, degraded, NARROW_RATE_HZ, subtype="PCM_16")
    return len(degraded)


def main(response_path, talker_path, long_path, output_path, *paths):
    audio = [soundfile.read(path, dtype="float32")[0] for path in paths]
    pairs = list(zip(audio[::2], audio[1::2]))
    chain = build_chain(response_path, talker_path)
    peers = {
        "audiomentations": lambda: [len(chain(clean, RATE_HZ)) for clean, _ in pairs],
        "audiomentations-file": lambda: [degrade_file(chain, long_path, output_path)],
        "pystoi": lambda: [float(pystoi.stoi(*pair, RATE_HZ)) for pair in pairs],
    }
    for line in sys.stdin:
        name, passes = line.split()
        started = time.perf_counter()
        for _ in range(int(passes)):
            results = peers[name]()
        seconds = time.perf_counter() - started
        print(json.dumps({"seconds": seconds, "results": results}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
