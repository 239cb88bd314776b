"""The types that the corpus readers return."""

from cdecr.data.document import Document

type Splits = dict[str, list[Document]]  # by the names in `SPLITS`
type Folds = dict[int, Splits]  # by fold number; a corpus without cross-validation has only fold 0
