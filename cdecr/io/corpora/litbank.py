"""The coreference layer of LitBank (Bamman et al. 2020), with its ten folds."""

from collections.abc import Collection, Mapping
from pathlib import Path

from cdecr.data.document import SPLITS
from cdecr.io.corpora.download import CorpusDownloader
from cdecr.io.corpora.entity_documents import convert_conll_document
from cdecr.io.corpora.splits import Folds
from cdecr.io.formats.conll2012_parser import parse_conll
from cdecr.runtime.progress import track_progress

FOLDS = range(10)
ID_LIST_NAME = "data/litbank_tenfold_splits/{fold}/{split}.ids"
CONLL_NAME = "data/original/conll/{doc_id}.conll"


def read_litbank(downloader: CorpusDownloader, folds: Collection[int]) -> Folds:
    """Return the splits of each of `folds`, which are among `FOLDS`, from `downloader`."""
    list_names = [ID_LIST_NAME.format(fold=fold, split=split) for fold in FOLDS for split in SPLITS]
    files = {name: downloader.read_file(name) for name in list_names}
    doc_ids = [*_list_doc_ids(files, 0, split) for split in SPLITS]
    conll_names = {doc_id: CONLL_NAME.format(doc_id=doc_id) for doc_id in doc_ids}
    files |= {name: downloader.read_file(name) for name in track_progress(conll_names.values(), "Fetching LitBank")}
    downloader.verify_checksum(files)

    documents = {}
    for doc_id, name in conll_names.items():
        conll = parse_conll(files[name].decode(), Path(name))[0]
        documents[doc_id] = convert_conll_document(doc_id, conll, Path(name))
    return {
        fold: {split: [documents[doc_id] for doc_id in _list_doc_ids(files, fold, split)] for split in SPLITS}
        for fold in sorted(folds)
    }


def _list_doc_ids(files: Mapping[str, bytes], fold: int, split: str) -> list[str]:
    id_list = files[ID_LIST_NAME.format(fold=fold, split=split)].decode(errors="replace")
    return [Path(file_name).stem for file_name in id_list.split()]
