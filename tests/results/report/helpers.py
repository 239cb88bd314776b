"""Synthetic results for the report tests."""

import datetime
import re
from dataclasses import replace

import numpy as np
import pandas as pd

from cdecr.data.schemas import (
    ENTITIES,
    EVENTS,
    LINKED_ENTITIES,
    PARTICIPANTS,
    RESULT_DOCUMENTS,
    RESULT_ENTITY_MENTIONS,
    RESULT_MENTIONS,
    STORIES,
)
from cdecr.results.result import Result

# Syntax of HTML, of templates, of JSON and of URLs
MARKUP_TEXT = (
    "</script><!--<script><img src=x onerror=document.body.remove()> $data ${script} $& {{a}} &amp; \\u003c #%="
)


def has_horizontal_overflow(page):
    return page.evaluate("[...document.querySelectorAll('html, .pane')].some(e => e.scrollWidth > e.clientWidth)")


def find_labels(page, section_name):
    return page.locator("#list").get_by_label(section_name, exact=True).locator(".label")


def set_route(page, route):
    page.evaluate("route => location.hash = route", route)


def make_date(day):
    return datetime.date(2031, 9, day)


def make_result(document_rows, mentions, event_labels=None):
    """Return a result from rows of `RESULT_DOCUMENTS` and (doc_id, trigger, cluster_id). Each line is a sentence."""
    texts_by_doc_id = {row[0]: row[-1] for row in document_rows}
    mention_rows = []
    for index, (doc_id, trigger, cluster_id) in enumerate(mentions):
        text = texts_by_doc_id[doc_id]
        start = text.index(trigger)
        end = start + len(trigger)
        sentence_start = text.rfind("\n", 0, start) + 1
        sentence_end = (text + "\n").index("\n", end)
        mention_rows.append(
            (doc_id, f"m{index}", start, end, cluster_id, trigger, 0.87, sentence_start, sentence_end, "event")
        )
    documents = RESULT_DOCUMENTS.build_frame(document_rows)
    return _aggregate_tables(documents, RESULT_MENTIONS.build_frame(mention_rows), event_labels or {})


def add_entity_chains(result, chains):
    """A chain is (doc_id, label, further texts...). Every occurrence of its label or a further text is a mention."""
    texts_by_doc_id = dict(zip(result.documents["doc_id"], result.documents["text"], strict=True))
    mention_rows = []
    entity_rows = []
    for rank, (doc_id, *mention_texts) in enumerate(chains, 1):
        cluster_id = f"n{rank}"
        matches = [match for text in mention_texts for match in re.finditer(re.escape(text), texts_by_doc_id[doc_id])]
        for match in matches:
            mention_id = f"x{len(mention_rows)}"
            mention_rows.append((doc_id, mention_id, *match.span(), cluster_id, match[0], 0.5, *match.span(), "entity"))
        entity_rows.append((cluster_id, doc_id, mention_texts[0], len(matches)))
    mentions = pd.concat([result.mentions, RESULT_MENTIONS.build_frame(mention_rows)], ignore_index=True)
    return replace(result, mentions=mentions, entities=ENTITIES.build_frame(entity_rows))


def make_news_result():
    padding = "Nothing else is known.\n" * 200
    early_text = "A fire gutted the library.\nPolice arrested a caretaker."
    late_text = f"Rusk was detained.\n{padding}He denies the blaze.\n{padding}"
    documents = [
        ("lone", "flood", "River floods Marsh Lane", make_date(5), "The river flooded a week after the fire."),
        ("late", "fire", "Caretaker held", make_date(2), late_text),
        ("early", "fire", "Fire guts library", make_date(1), early_text),
        ("blank", "fire", None, None, ""),
    ]
    mentions = [
        ("early", "fire", "fire"),
        ("early", "gutted", "gut"),
        ("early", "arrested", "arrest"),
        ("late", "detained", "arrest"),
        ("late", "denies", "deny"),
        ("late", "blaze", "fire"),
        ("lone", "flooded", "flood"),
        ("lone", "fire", "fire"),
    ]
    return make_result(documents, mentions, {"fire": "The library burned", "arrest": "Police arrested a caretaker"})


def make_coverage_result():
    """Two stories in four outlets. The event `storm` is in most articles, but in only two of the story `port`."""
    documents = [
        ("a", "port", "Port shut", make_date(1), "A strike shut the port after the storm.\nTalks failed."),
        ("b", "port", "Dockers out", make_date(2), "The strike goes on despite the storm.\nPrices rose."),
        ("c", "port", "No deal", make_date(3), "The walkout continues, as in the lockout of 1992."),
        ("d", "weather", "Roofs lost", make_date(4), "The storm tore off roofs.\nPrices rose."),
        ("e", "weather", "Clearing up", make_date(5), "The gale has passed."),
    ]
    triggers = {
        "strike": {"a": "strike", "b": "strike", "c": "walkout"},
        "storm": {"d": "storm", "e": "gale", "a": "storm", "b": "storm"},
        "rise": {"d": "rose", "b": "rose"},
        "talks": {"a": "Talks"},
        "lockout": {"c": "lockout"},
    }
    mentions = [(doc_id, text, event) for event, texts in triggers.items() for doc_id, text in texts.items()]
    result = make_result(documents, mentions)
    result.documents["outlet"] = ["Courier", "Herald", "Radio", "Radio", "Wire"]
    return result


def make_linked_result():
    """Two stories with entities. The ids are not in the order of coverage, as after an update."""
    documents = [
        ("a", "port", "Port shut", make_date(1), "🔥 Ada Rusk shut the port in Tolmar.\nShe fired dockers in 1992."),
        ("b", "port", "Dockers out", make_date(2), "The mayor closed it.\nDockers sued Rusk, then Rusk resigned."),
        ("c", "weather", "Roofs lost", make_date(3), "A storm hit Tolmar, said Rusk."),
    ]
    triggers = {
        "e9": {"a": "shut", "b": "closed"},
        "e2": {"a": "fired"},
        "e3": {"b": "sued"},
        "e4": {"b": "resigned"},
        "e5": {"c": "storm"},
    }
    mentions = [(doc_id, text, event) for event, texts in triggers.items() for doc_id, text in texts.items()]
    result = make_result(documents, mentions)
    for event_id, date in {"e9": make_date(1), "e2": datetime.date(1992, 5, 4)}.items():
        _update_event(result, event_id, event_start=date, event_end=date, event_date_precision="day")
    _update_event(result, "e9", location_id="x2", location="Tolmar")

    entities = {
        "x7": ("person", "Ada Rusk", "(Ada )?Rusk|She|The mayor"),
        "x2": ("location", "Tolmar", "Tolmar"),
        "x3": ("organization", "Dockers", "[Dd]ockers"),
        "x4": ("other", "the port", "the port"),
    }
    mention_rows = [
        (doc_id, f"{entity_id}-{match.start()}", *match.span(), entity_id, match[0], *match.span())
        for entity_id, (*_, pattern) in entities.items()
        for doc_id, *_, text in documents
        for match in re.finditer(pattern, text)
    ]
    entity_mentions = RESULT_ENTITY_MENTIONS.build_frame(mention_rows)
    entity_rows = [
        (entity_id, *entities[entity_id][:2], group.doc_id.nunique(), None, None, len(group), 0)
        for entity_id, group in entity_mentions.groupby("entity_id")
    ]
    roles = [("e9", "x7", "agent"), ("e9", "x4", "patient"), ("e2", "x7", "agent"), ("e2", "x3", "patient")]
    roles += [("e3", "x3", "agent"), ("e3", "x7", "patient"), ("e4", "x7", "agent")]
    return replace(
        result,
        entity_mentions=entity_mentions,
        linked_entities=LINKED_ENTITIES.build_frame(entity_rows),
        participants=PARTICIPANTS.build_frame((*row, entities[row[1]][1], 1) for row in roles),
    )


def _update_event(result, event_id, **values):
    for name, value in values.items():
        result.events[name] = result.events[name].astype(object).mask(result.events.cluster_id == event_id, value)


def make_large_result(article_count, mentions_per_article):
    """Half of the articles form the story `big`, and each other one is a story. All mention the event `all`."""
    sentence = "It happened.\n"
    doc_ids = np.char.add("d", np.arange(article_count).astype(str))
    documents = pd.DataFrame(
        {
            "doc_id": doc_ids,
            "story_id": np.where(np.arange(article_count) < article_count // 2, "big", doc_ids),
            "title": doc_ids,
            "date": make_date(1),
            "text": sentence * mentions_per_article,
        }
    )
    sentence_starts = np.tile(np.arange(mentions_per_article), article_count) * len(sentence)
    mention_ids = np.arange(len(sentence_starts)).astype(str)
    mentions = pd.DataFrame(
        {
            "doc_id": np.repeat(doc_ids, mentions_per_article),
            "mention_id": mention_ids,
            "start": sentence_starts + 3,
            "end": sentence_starts + 11,
            "sentence_start": sentence_starts,
            "sentence_end": sentence_starts + 12,
            "cluster_id": np.where(sentence_starts == 0, "all", mention_ids),
            "text": "happened",
            "confidence": 0.5,
            "kind": "event",
        }
    )
    return _aggregate_tables(documents, mentions, {})


def _aggregate_tables(documents, mentions, event_labels):
    """Add events and stories without dates. Their labels default to those of the first mention and document."""
    mention_groups = mentions.merge(documents[["doc_id", "story_id"]], on="doc_id").groupby("cluster_id", sort=False)
    events = mention_groups.agg(
        story_id=("story_id", "first"),
        trigger=("text", "first"),
        documents=("doc_id", "nunique"),
        mentions=("doc_id", "size"),
    ).reset_index()
    events["label"] = events["cluster_id"].map(event_labels).astype("str").fillna(events["trigger"])
    stories = documents.groupby("story_id", sort=False).agg(label=("title", "first"), documents=("doc_id", "size"))
    shared_event_counts = events["story_id"][events["documents"] > 1].value_counts()
    stories = stories.assign(shared_events=shared_event_counts.reindex(stories.index, fill_value=0)).reset_index()
    return Result(documents, mentions, _sort_by_coverage(events, EVENTS), _sort_by_coverage(stories, STORIES))


def _sort_by_coverage(table, schema):
    return table.reindex(columns=schema.columns).sort_values("documents", ascending=False, kind="stable")
