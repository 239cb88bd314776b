import pytest

from cdecr.errors import InputError
from tests.io.helpers import assert_read_error, read_articles, read_with_warnings
from tests.io.samples import CSV


def test_directory_warns_about_every_skipped_path(write_file, tmp_path):
    for name in ("z.TXT", "May 1/a b.md", ".DS_Store", "photo.jpg", "results/.cdecr-result.json", "results/notes.txt"):
        write_file(name, "Fire.")
    write_file("May 1/more.csv", CSV)
    write_file("index.csv", "file,author\nz.TXT,Ann\n")
    (tmp_path / "zloop").symlink_to(tmp_path)
    articles, warnings = read_with_warnings(tmp_path, tmp_path / "z.TXT")
    assert [article.id for article in articles] == ["May 1/a b.md", "007", "NA", "z.TXT"]
    skipped_names = [".DS_Store", "photo.jpg", "results", "zloop", "z.TXT", "index.csv"]
    for name, warning in zip(skipped_names, warnings, strict=True):
        assert str(tmp_path / name) in warning


def test_colliding_names_use_full_paths(write_file):
    paths = [write_file("a/1.txt", "Fire."), write_file("b/1.txt", "Quake.")]
    articles = read_articles(*(path.parent for path in paths))
    assert [article.id for article in articles] == [path.as_posix() for path in paths]


def test_unsupported_suffix_raises(write_file):
    assert_read_error(write_file("a.odt", "Fire."), r"Save it as one of \.txt")


def test_missing_path_raises(tmp_path):
    with pytest.raises(InputError, match="missing: No such file"):
        read_articles(tmp_path / "missing")
