"""Names for symbols, and those that a model file cannot have."""

import re
import unicodedata

from ..messages import InputError

LONGEST = 64
ACCENTS = "dot|ddot|hat|bar|tilde|vec"
FONTS = "math[a-z]+|text[a-z]*|operatorname|boldsymbol|bm|rm|left|right"

# As the program has them; a test compares the two.
FUNCTIONS = ("and or not sin cos tan asin acos atan atan2 sinh cosh tanh exp log log10 sqrt abs "
             "sign floor mod hypot min max finite if mean std rms last pi Pi pI PI deg").split()
IN_EVERY_MODEL = ("t time frame status sample case statistics trajectories model axes study "
                  "threshold crossings holds_at_start search_failed_at members curves model_text "
                  "duration step_max tolerance max_steps integrator lyapunov steps final_time "
                  "lyapunov_exponent predictable_time energy_error_max energy_error_rms "
                  "energy_error_final").split()
WITH_ENERGY = "kinetic potential work dissipated energy_error energy_initial energy_spread".split()
DERIVED = {"parameter": (), "curve": (), "state": ("initial_{}", "final_{}"),
           "output": ("{}_min", "{}_max"), "event": ("{}_count", "{}_time")}


def _letter(match: re.Match[str]) -> str:
    greek = re.fullmatch(r"GREEK (SMALL|CAPITAL) LETTER (?:FINAL )?(\w+)",
                         unicodedata.name(match[0], ""))
    if not greek:
        return {"\u0307": "_dot", "\u0308": "_ddot", "\u2032": "_prime"}.get(
            match[0], "" if unicodedata.combining(match[0]) else "_")
    word = greek[2].replace("LAMDA", "LAMBDA")
    return word.lower() if greek[1] == "SMALL" else word.capitalize()


def from_symbol(text: str) -> str:
    r"""\theta_{1} and θ₁ are theta_1, and \dot{x} is x_dot."""
    if re.fullmatch(r"\w+", text, re.ASCII):
        return text
    text = re.sub(rf"\\({FONTS})(?![A-Za-z])", "", text).replace("'", "_prime")
    text = re.sub(rf"\\({ACCENTS})(?![A-Za-z])\s*(\{{[^{{}}]*\}}|\\?[^\W_]+)", r"\2_\1", text)
    text = unicodedata.normalize("NFKD", re.sub("[\u2080-\u209c]+", r"_\g<0>", text))
    return "_".join(re.findall("[A-Za-z0-9]+", re.sub(r"[^\x00-\x7f]", _letter, text)))


def check_model_name(name: object) -> str:
    if not isinstance(name, str) or not re.fullmatch(r"\w[\w.-]*", name, re.ASCII) or (
            len(name) > LONGEST or name == "runs"):
        raise InputError(f"{name!r} cannot name a model; use up to {LONGEST} of A-Z, a-z, 0-9, "
                         "'_', '-' and '.', not starting with '-' or '.', and not 'runs'")
    return name


class Names:
    """Gives each name one owner."""

    def __init__(self, has_energy: bool) -> None:
        self._owners = dict.fromkeys(FUNCTIONS, "a function or constant") | dict.fromkeys(
            IN_EVERY_MODEL + WITH_ENERGY * has_energy, "a name that rollsweep uses")
        self._lets = 0

    def claim(self, name: object, kind: str, shown: str) -> str:
        """Also takes the names that the program derives from it."""
        owner = f"the {kind} {shown}"
        advice = ("choose another name" if kind in ("output", "event")
                  else "give it another with names={symbol: 'name'}")
        longest = LONGEST - max((len(form.format("")) for form in DERIVED[kind]), default=0)
        if not isinstance(name, str) or len(name) > longest or not re.fullmatch(
                r"[A-Za-z_]\w*", name, re.ASCII):
            raise InputError(f"{owner} cannot be called {name!r}, since a name has up to {longest} "
                             f"of A-Z, a-z, 0-9 and '_', and starts with no digit; {advice}")
        derived = {form.format(name): f"derived from {owner}" for form in DERIVED[kind]}
        for taken, what in {name: owner, **derived}.items():
            if taken in self._owners:
                raise InputError(f"'{taken}' would be both {self._owners[taken]} and {what}; "
                                 + advice)
            self._owners[taken] = what
        return name

    def for_let(self, stem: str = "") -> str:
        name = stem and f"_{stem}"[:LONGEST]
        while not name or name in self._owners:
            self._lets += 1
            name = f"_{self._lets}"
        self._owners[name] = "a let"
        return name
