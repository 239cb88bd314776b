import datetime

from cdecr.data import schemas
from cdecr.results.result import Result

DATE = datetime.date(2030, 1, 2)
RESULT = Result(
    schemas.RESULT_DOCUMENTS.build_frame([("007", "s1", None, DATE, "=SUM(A1)")]),
    schemas.RESULT_MENTIONS.build_frame([("007", "m", 0, 8, "e1", "=SUM(A1)", 0.9, 0, 8, "event")]),
    schemas.EVENTS.build_frame(
        [("e1", "s1", "@sum", "Zoë, -1", 1, DATE, None, 1, "2030-01-02", DATE, DATE, "day", None, None, None)]
    ),
    schemas.STORIES.build_frame([("s1", "+Fire", 1, DATE, DATE, 0)]),
    steps={"subtopics": schemas.SUBTOPICS.build_frame([(0, 0, 0)])},
)
