"""A mutation fuzzer for the readers and writers: `python -m tests.io.fuzz SECONDS [FILE_NAME...]`.

Each sample file name gets SECONDS of CPU time, under a memory limit. Reading a mutated file, and writing its articles
in every format, may raise only `CdecrError`. An input with a new outcome becomes a seed, so mutations accumulate.
"""

import io
import logging
import random
import re
import resource
import sys
import time
import traceback
import zipfile
from pathlib import Path
from tempfile import TemporaryDirectory

from cdecr.cli.score import score_files
from cdecr.errors import CdecrError
from cdecr.io.writers import FORMATS, serialize_articles
from tests.io import samples
from tests.io.helpers import read_articles

MEMORY_LIMIT_BYTES = 4 << 30
TIMEOUT_SECONDS = 3
MAX_SEED_LENGTH = 3000
FRAGMENTS = [
    *"\t\n\r ()[]{}|-.:;,=#\"'<>/\\019²\0\x85\u2028\ufeff🔥",
    *("-1", "1e999", "9" * 11, "9" * 5000, "null", "true", "[]", "{}", r"\ud800", "&#0;", "%ff", "_xD800_", "NaN", ""),
]
SPLIT_PATTERNS = [r"(?s).", r"\w+|\W", r".*\n|.+", r'"[^"]*"|[^"]+']
SHEET_MEMBER = "xl/worksheets/sheet2.xml"

WORKBOOK = samples.build_workbook(samples.SHEET_NUMBER_FORMATS, News=samples.SHEET_ROWS)
with zipfile.ZipFile(io.BytesIO(WORKBOOK)) as archive:
    WORKBOOK_MEMBERS = {name: archive.read(name).decode() for name in archive.namelist()}

SEEDS = {name: [text] for name, text in samples.TEXT_SAMPLES.items()} | {
    "a.xlsx": [WORKBOOK_MEMBERS[SHEET_MEMBER]],
    "key.csv": ["doc_id,start,end,cluster_id\na,0,4,x\na,5,9,y\nb,2,6,x\n"],
}
SEEDS["a.conll"] += [
    samples.GVC_CONLL,
    "#begin document (cross-document); part 000\na 0 0 Fire - - - - - - events=1 (1)\n\nb 0 0 It - (1)\n#end document",
]
SEEDS["a.ann"] += [samples.LITBANK_BRAT]
SEEDS["a.csv"] += ['News\n\nID;Title;Date;Text\n007;Fire;15 March 2024;"It\nburned."\nNA;;2024-03-15T10:00Z;Quake.\n']
SEEDS["a.jsonl"] += [
    '{"id": "a", "date": "2024-03-15", "text": "Ann gave it up.", "mentions": [{"id": "1", "start": 4, "end": 14, '
    '"parts": [[4, 8], [12, 14]], "cluster": "x"}], "discourse_tree": {"starts": [0, 4], "splits": [1], '
    '"labels": ["NS-cause"]}}\n{"id": "b", "text": "Fire.", "source": "AP"}\n'
]


def apply_mutations(text, rng):
    """Delete, replace or extend one to three characters, words, lines or quoted strings of `text`."""
    for _ in range(rng.randint(1, 3)):
        pieces = re.findall(rng.choice(SPLIT_PATTERNS), text) or [""]
        index = rng.randrange(len(pieces))
        other_piece = rng.choice(pieces)
        fragment = rng.choice(FRAGMENTS)
        extended_piece = pieces[index] + rng.choice([other_piece, *FRAGMENTS])
        pieces[index] = rng.choice(["", other_piece, fragment, extended_piece])
        text = "".join(pieces)
    return text


def compute_outcome(path):
    """Process `path`, and return a coarse signature of the error or of the articles."""
    is_mention_table = path.stem == "key"
    try:
        if is_mention_table or path.suffix == ".conll":
            score_files(path, path)
        articles = [] if is_mention_table else read_articles(path)
        for format_name in FORMATS:
            serialize_articles(articles, format_name)
    except CdecrError as error:
        line_numbers = tuple(frame.lineno for frame in traceback.extract_tb(error.__traceback__))
        return line_numbers, str(error)[-12:]
    return tuple(
        (len(article.mentions or ()), len(article.get_sentence_spans()), article.date is None) for article in articles
    )


def run_fuzzer(file_name, seconds, directory):
    """Fuzz the seeds of `file_name`. Print the first failure at each source location, and return their count."""
    rng = random.Random(0)
    seeds = list(SEEDS[file_name])
    outcomes = set()
    failure_locations = set()
    path = directory / file_name
    deadline = time.process_time() + seconds
    input_count = 0
    while (start_time := time.process_time()) < deadline:
        seed_pool = rng.choice([seeds, SEEDS[file_name]])
        text = apply_mutations(rng.choice(seed_pool), rng)
        input_count += 1
        is_workbook = path.suffix == ".xlsx"
        path.write_bytes(samples.build_zip(WORKBOOK_MEMBERS | {SHEET_MEMBER: text}) if is_workbook else text.encode())
        try:
            outcome = compute_outcome(path)
            assert time.process_time() - start_time < TIMEOUT_SECONDS
        except Exception as error:
            location = str(traceback.extract_tb(error.__traceback__)[-1])
            if location not in failure_locations:
                print(f"{file_name}: {text[:2000]!r}\n{traceback.format_exc(-4)[-1500:]}")
            failure_locations.add(location)
            continue
        if outcome not in outcomes and len(text) < MAX_SEED_LENGTH:
            seeds.append(text)
        outcomes.add(outcome)
    print(
        f"{file_name}: {input_count:,} files, {len(outcomes)} outcomes, {len(failure_locations)} failures", flush=True
    )
    return len(failure_locations)


def main():
    seconds = float(sys.argv[1])
    file_names = sys.argv[2:] or SEEDS
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY_LIMIT_BYTES, MEMORY_LIMIT_BYTES))
    logging.disable(logging.WARNING)
    with TemporaryDirectory() as directory:
        Path(directory, "a.txt").write_bytes(samples.BRAT_TEXT.encode())
        failure_count = sum(run_fuzzer(file_name, seconds, Path(directory)) for file_name in file_names)
    sys.exit(failure_count > 0)


if __name__ == "__main__":
    main()
