import os
import sys

from texsight.cli.listing import print_table

ROWS = [{"file": "墙 a long name\x1b.png", "score": "0.5"}, {"file": "b.png", "score": "12.25000"}]


def test_columns_line_up_in_any_script(capsys):
    print_table(ROWS, words=["file"])
    assert capsys.readouterr().out.splitlines() == [
        "file                       score",
        "墙 a long name\\x1b.png       0.5",
        "b.png                   12.25000",
    ]


def test_a_narrow_terminal_folds_words_and_never_figures(capsys, monkeypatch):
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    monkeypatch.setitem(os.environ, "COLUMNS", "24")
    print_table(ROWS, words=["file"])
    assert capsys.readouterr().out.splitlines()[1:] == [
        "墙 a long            0.5",
        "name\\x1b.png",
        "b.png           12.25000",
    ]
