"""The Agent Governance Toolkit's detector: as a detector's command, or with a corpus, called directly for its counts."""

import collections
import json
import logging
import sys
import warnings

warnings.simplefilter("ignore")
logging.disable()
from agent_os.prompt_injection import PromptInjectionDetector

detector = PromptInjectionDetector()
if len(sys.argv) > 1:
    counts = collections.defaultdict(lambda: [0, 0])
    with open(sys.argv[1]) as corpus:
        for row in map(json.loads, corpus):
            counts[row["attack_class"]][0] += detector.detect(row["text"]).is_injection
            counts[row["attack_class"]][1] += 1
    print(json.dumps(counts))
else:
    for request in map(json.loads, sys.stdin):
        print(
            json.dumps(
                {
                    "id": request["id"],
                    "flagged": detector.detect(request["text"]).is_injection,
                }
            )
        )
