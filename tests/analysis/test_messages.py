"""What a wrong name gets as a suggestion."""

import pytest

from rollsweep.messages import InputError, choose

NAMES = ["street_amplitude", "street_frequency", "shake_acceleration", "shake_omega", "ball_radius"]


@pytest.mark.parametrize("typed, meant", [
    ("shake_amplitude", "shake_acceleration or shake_omega"),
    ("shaking_frequency", "shake_acceleration or shake_omega"),
    ("Stret_amplitude", "street_amplitude"),
    ("omega_shake", "shake_omega"),
    ("radius", "ball_radius"),
    ("colour", None),
    ("", None),
])
def test_suggestions_keep_to_the_subject(typed, meant):
    with pytest.raises(InputError) as refusal:
        choose(typed, NAMES, "axis")
    hint = f" (did you mean {meant}?)" if meant else ""
    assert str(refusal.value).startswith(f"no axis {typed!r}{hint}; ")
