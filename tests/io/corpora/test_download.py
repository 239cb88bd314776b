import json
import threading
import zipfile
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest

from cdecr.errors import InputError
from cdecr.io.corpora.download import CorpusDownloader, compute_checksum
from cdecr.io.corpora.ecb import read_ecb
from cdecr.io.corpora.news import read_news
from cdecr.io.corpora.wec import read_wec
from cdecr.io.corpora.xamr import FILE_NAMES, read_xamr_dates


class TruncatingHandler(SimpleHTTPRequestHandler):
    """Serves a directory, and a truncated response at /truncated."""

    def do_GET(self):
        if self.path != "/truncated":
            return super().do_GET()
        self.send_response(200)
        self.send_header("Content-Length", "100")
        self.end_headers()
        return self.wfile.write(b"half")


@pytest.fixture
def make_downloader(tmp_path, monkeypatch):
    """A function that returns a downloader for a local server of `tmp_path`, given changes to its manifest."""
    monkeypatch.delenv("CDECR_CORPORA", raising=False)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    (tmp_path / "ECB+.zip").write_bytes(b"content")
    with HTTPServer(("127.0.0.1", 0), partial(TruncatingHandler, directory=tmp_path)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        manifest = {
            "directory": "corpus",
            "credit": "",
            "urls": {"*": f"http://127.0.0.1:{server.server_port}"},
            "sha256": compute_checksum({"ECB+.zip": b"content"}),
        }

        def make_server_downloader(**changes):
            manifest_path = tmp_path / "manifest.json"
            manifest_path.write_text(json.dumps(manifest | changes))
            return CorpusDownloader(manifest_path, tmp_path / "downloads")

        yield make_server_downloader
        server.shutdown()


def test_file_is_downloaded_once_and_verified(make_downloader, tmp_path):
    downloader = make_downloader()
    downloader.verify_checksum({"ECB+.zip": downloader.read_file("ECB+.zip")})
    (tmp_path / "ECB+.zip").unlink()
    assert downloader.read_file("ECB+.zip") == b"content"
    with pytest.raises(InputError, match=r"corrupt: its checksum.*Delete it"):
        downloader.verify_checksum({"ECB+.zip": b"other"})


@pytest.mark.parametrize("name", ["absent", "truncated"])
def test_failed_download_leaves_no_file(make_downloader, tmp_path, name):
    with pytest.raises(InputError, match=r"Cannot download.*set CDECR_CORPORA"):
        make_downloader().read_file(name)
    assert not list(tmp_path.glob("downloads/corpus/*"))


def test_missing_local_file_is_not_downloaded(make_downloader, tmp_path, monkeypatch):
    monkeypatch.setenv("CDECR_CORPORA", str(tmp_path / "local"))
    with pytest.raises(InputError, match=r"ECB\+.zip is missing.*unset CDECR_CORPORA"):
        make_downloader().read_file("ECB+.zip")


def test_read_news_downloads_articles_and_maps_label_offsets(make_downloader, tmp_path):
    text = "A  fire\xa0closed the mill."
    record = {"ID": "a", "title": "Mill fire", "date": "2031-03-04", "content_original": text}
    (tmp_path / "a.json").write_text(json.dumps(record))
    labels = {"documents": ["a"], "mentions": [{"doc_id": "a", "start": 3, "end": 7, "event": "fire"}]}
    label_directory = tmp_path / "labels"
    (label_directory / "dev").mkdir(parents=True)
    (label_directory / "dev" / "week.json").write_text(json.dumps(labels))
    with pytest.raises(InputError, match="Expected the directory of its label files"):
        read_news(make_downloader())
    with pytest.raises(InputError, match="its checksum"):
        read_news(make_downloader(labels=str(label_directory)))
    downloader = make_downloader(labels=str(label_directory), sha256=compute_checksum({"a": text.encode()}))
    [document] = read_news(downloader)["dev"]
    [mention] = document.mentions
    assert (document.id, document.group, document.text) == ("week/a", "week", "A fire closed the mill.")
    assert (mention.start, mention.end, mention.cluster) == (2, 6, "week/fire")


def test_read_wec_unpacks_downloaded_archive(make_downloader, tmp_path):
    record = {"coref_chain": 7, "mention_context": ["The", "Arle", "flood", "ended", "."], "tokens_number": [1, 2]}
    content = json.dumps([record]).encode()
    with zipfile.ZipFile(tmp_path / "wec.zip", "w") as archive:
        archive.writestr("wec/train/Event_gold_mentions.json", content)
    [document] = read_wec(make_downloader(sha256=compute_checksum({"train": content})))["train"]
    [mention] = document.mentions
    assert (document.text[mention.start : mention.end], mention.cluster) == ("Arle flood", "7")


def test_read_xamr_dates_verifies_download(make_downloader, tmp_path):
    content = json.dumps([{"mention_id": "1_2ecbplus.xml_30", "argT": "9 May 2031"}]).encode()
    for name in FILE_NAMES.values():
        (tmp_path / name).write_bytes(content)
    checksum = compute_checksum(dict.fromkeys(FILE_NAMES.values(), content))
    assert read_xamr_dates(make_downloader(sha256=checksum))["test"] == {("1_2ecbplus", "30"): "9 May 2031"}
    with pytest.raises(InputError, match="checksum differs"):
        read_xamr_dates(make_downloader())


def test_error_names_corrupt_archive(make_downloader):
    with pytest.raises(InputError, match=r"corrupt: ECB\+.zip cannot be unpacked"):
        read_ecb(make_downloader())
