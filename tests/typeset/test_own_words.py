from types import SimpleNamespace

from ttt_lab.typeset.spelling import misspellings


def test_a_listed_word_passes_even_if_lower_case_makes_it_longer(tmp_path):
    about = SimpleNamespace(author="", title="İzmirx", course="", place="the title")
    arguments = SimpleNamespace(passages=[]), about, tmp_path / "words.txt"
    assert len(misspellings(*arguments)) == 1
    (tmp_path / "words.txt").write_text("İzmirx", encoding="utf-8")
    assert misspellings(*arguments) == []
