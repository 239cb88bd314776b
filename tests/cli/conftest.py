import pytest

from cdecr.results.storage import save_result


@pytest.fixture(scope="session")
def example_directory(example_result, tmp_path_factory):
    directory = tmp_path_factory.mktemp("example_result")
    save_result(example_result, directory)
    return directory
