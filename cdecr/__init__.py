"""Cross-document event coreference with bridge sentences and discourse trees."""

# These are lazy because importing torch takes seconds, and `cdecr --help` does not need it.
lazy from cdecr.data.article import Article, Mention
lazy from cdecr.errors import CdecrError
lazy from cdecr.inference.resolver import Resolver
lazy from cdecr.results.result import Result
lazy from cdecr.results.storage import read_result, save_result

__all__ = ["Article", "CdecrError", "Mention", "Resolver", "Result", "read_result", "save_result"]
