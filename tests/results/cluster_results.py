"""Small valid results, in which "b2" names the third mention of the document "b"."""

from cdecr.data import schemas
from cdecr.results.result import Result


def build_result(partition):
    """Return a result with an event for each string of mention names in `partition`, and a story for each document."""
    clusters = {f"e{number}": names.split() for number, names in enumerate(partition, 1)}
    doc_ids = sorted({name[0] for names in clusters.values() for name in names})
    story_ids = {doc_id: f"s{number}" for number, doc_id in enumerate(doc_ids, 1)}
    mention_rows = []
    event_rows = []
    for cluster_id, names in clusters.items():
        for name in names:
            start = 2 + 5 * int(name[1])
            mention_rows.append((name[0], name, start, start + 4, cluster_id, "fire", 1.0, 0, 16, "event"))
        document_count = len({name[0] for name in names})
        event_rows.append((cluster_id, story_ids[names[0][0]], "fire", "Fire", document_count, None, None, len(names)))
    return Result(
        schemas.RESULT_DOCUMENTS.build_frame(
            (doc_id, story_ids[doc_id], None, None, f"{doc_id} fire fire fire") for doc_id in doc_ids
        ),
        schemas.RESULT_MENTIONS.build_frame(mention_rows),
        schemas.EVENTS.build_frame(event_rows),
        schemas.STORIES.build_frame((story_id, doc_id, 1, None, None, 0) for doc_id, story_id in story_ids.items()),
    )


def get_clusters(result):
    """Return the names of the mentions of each event of `result`, by its id."""
    mentions = result.mentions
    return {
        cluster_id: set(mentions.mention_id[mentions.cluster_id == cluster_id])
        for cluster_id in result.events.cluster_id
    }
