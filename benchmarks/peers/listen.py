"""Hears each 16 kHz file that a line of input names, with Parakeet on one thread.

Arguments: the peer, then its model. Each line of output is JSON.
"""

import json
import sys
import time

import soundfile


def runtime(path):
    import transcribe_cpp

    session = transcribe_cpp.Model(path, backend="cpu").session(n_threads=1)
    return lambda samples: session.run(samples).text


def transformers(name):
    import torch
    from transformers import AutoProcessor, ParakeetForTDT

    torch.set_num_threads(1)
    processor = AutoProcessor.from_pretrained(name)
    model = ParakeetForTDT.from_pretrained(name).eval()

    @torch.inference_mode()
    def hear(samples):
        inputs = processor(samples, sampling_rate=16_000, return_tensors="pt")
        output = model.generate(**inputs, return_dict_in_generate=True)
        return processor.batch_decode(output.sequences, skip_special_tokens=True)[0]

    return hear


def main(peer, model):
    hear = {"runtime": runtime, "transformers": transformers}[peer](model)
    for line in sys.stdin:
        samples, _ = soundfile.read(line.rstrip("\n"), dtype="float32")
        started = time.process_time()
        heard = hear(samples)
        cpu_s = time.process_time() - started
        print(json.dumps({"heard": heard, "cpuS": cpu_s}), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
