"""The first module that a fork server preloads. It takes over its parent's instrumentation."""

import os
import pickle

from npcompat._instrument.workers import FOR_SERVER

if FOR_SERVER in os.environ:
    pickle.loads(bytes.fromhex(os.environ.pop(FOR_SERVER)))
