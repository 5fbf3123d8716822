"""Messages shorten a user's text between characters, never inside one."""

import subprocess

import pytest

from support import command, environment

PLACES = {
    "key": lambda word: (f"model: ball\n{word}: 1", []),
    "value": lambda word: (f"model: ball\nparameters: {{gravity: {word}}}", []),
    "sweep": lambda word: (f"sweeps: {{{word}: {{model: ball}}}}", []),
    "path": lambda word: (f"model: ball\nsample: {{table: {word * 20}}}", []),
    "cell": lambda word: ("model: ball\nsample: {table: t.csv}", []),
    "set": lambda word: ("model: ball", ["--set", f"{word}=1"]),
    "option": lambda word: ("model: ball", [f"--{word}"]),
}


def message(folder, *arguments):
    done = subprocess.run(command("check", *arguments), cwd=folder, env=environment(),
                          capture_output=True, timeout=60)
    assert done.returncode == 2
    return done.stderr.decode("utf-8")


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("letter", "\u00e0\u7403\U0001f3b2")
def test_a_long_word_is_cut_between_characters(tmp_path, place, letter):
    for shift in range(len(letter.encode())):
        word = "x" * shift + letter * 100
        config, options = PLACES[place](word)
        (tmp_path / "c.yaml").write_text(config, encoding="utf-8")
        (tmp_path / "t.csv").write_text(f"gravity\n{word}\n", encoding="utf-16")
        text = message(tmp_path, "c.yaml", *options)
        assert letter * 10 in text and letter + "?" not in text
        assert place == "path" or letter + "\u2026" in text


def test_a_name_in_another_encoding_keeps_its_length(tmp_path):
    assert "M?rz?.yaml" in message(tmp_path, "M\udce4rz\udcb0.yaml")
