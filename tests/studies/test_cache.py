"""A study's compiled code calls the core's, so its cache has to follow both."""

from ttt_core.support import compiled


def test_a_study_has_a_cache_of_its_own_that_follows_the_core(tmp_path, monkeypatch):
    core, study = tmp_path / "core", tmp_path / "study"
    monkeypatch.setattr(compiled, "PACKAGE", core)

    def folders(core_source, study_source):
        for home, source in ((core, core_source), (study, study_source)):
            home.mkdir(exist_ok=True)
            (home / "code.py").write_text(source)
        return [compiled._cache_folder.__wrapped__(home) for home in (core, study)]

    first, study_edited, core_edited = folders("a", "b"), folders("a", "c"), folders("d", "c")
    assert first[0] == study_edited[0] != core_edited[0]
    assert len({first[1], study_edited[1], core_edited[1]}) == 3
    assert all(folder.is_dir() for folder in core_edited) and not first[1].exists()
