"""A small model, and a compiler that can be watched."""

import numpy as np

from support import read, rollsweep, write_config

DECAY = {"name": "decay", "parameters": {"rate": 1}, "states": {"x": 1},
         "rates": {"x": "-rate * exp(-t) * x"}}
RATES = [0.5, 1, 2]
CONFIG = {"model": "decay.yaml", "parameters": {"rate": RATES}}

# It remembers what cc made of each source, so that a test can "compile" often at little cost.
WRAPPER = r"""#!/bin/bash
here=$(dirname "$0")
[[ ${*: -1} != --version ]] || exec echo "logcc ${LOGCC_VERSION:-1}"
printf '%s\n' "$*" >>"$here/calls"
source=${*: -4:1} library=${*: -1}
cat "$source" >>"$here/sources"
eval "${LOGCC_FIRST:-}"
made=$LOGCC_MEMORY/$({ cat "$source"; printf '%s\n' "$@" | grep -e -DWIDE; } | md5sum | cut -c-32)
[[ -e $made ]] || { cc "${@:1:$#-1}" "$made.$$" && mv "$made.$$" "$made"; } || exit
cp "$made" "$library"
"""


class Site:
    """A user's folder, with a config, a compiler, a cache and a TMPDIR of its own."""

    def __init__(self, folder, memory):
        self.folder, self.temporary, self.tools = folder, folder / "tmp", folder / "tools"
        self.cache = folder / "cache" / "rollsweep"
        for each in (self.temporary, self.tools, memory):
            each.mkdir(parents=True, exist_ok=True)
        self.compiler = self.tools / "logcc"
        self.compiler.write_text(WRAPPER)
        self.compiler.chmod(0o755)
        self.model = write_config(folder / "decay.yaml", DECAY)
        self.config = write_config(folder / "study.yaml", CONFIG)
        self.output = folder / "study.h5"
        self.env = {"CC": str(self.compiler), "XDG_CACHE_HOME": str(self.cache.parent),
                    "TMPDIR": str(self.temporary), "LOGCC_MEMORY": str(memory),
                    "ROLLSWEEP_ISA": ""}

    def rollsweep(self, *words, expect=0, ranks=None, **env):
        return rollsweep(*words, cwd=self.folder, expect=expect, ranks=ranks,
                         env={**self.env, **env})

    def run(self, *options, **env):
        """Checks the results, and gives the warnings."""
        told = self.rollsweep("run", self.config, "--overwrite", "--quiet", *options, **env).stderr
        assert_decayed(self.output)
        return told.splitlines()

    def calls(self):
        log = self.tools / "calls"
        return log.read_text().splitlines() if log.exists() else []

    def entries(self):
        return sorted(self.cache.iterdir())


def assert_decayed(path, sweep="decay"):
    final = read(path, sweep)["final_x"].reshape(len(RATES), -1)
    exact = np.exp(np.array(RATES) * np.expm1(-10))
    assert np.abs(final - exact[:, None]).max() < 1e-7
