import pytest
from langchain_core.tools import ToolException

from course_lib.tools.pages import Pages
from course_lib.tools.session import session

PAGES = Pages(
    {
        "Tessel Regatta": "One boat. Two boats. Three. Four. Five. Six boats won.",
        "Aldmere": "Aldmere is a town. It has a clock.",
    }
)


@pytest.mark.parametrize(
    "query",
    [
        "Tessel Regatta",
        "the tessel regatta",
        "Tesel Regatta",
        "Tessel Regatta winner",
        "Tessel",
    ],
)
def test_search_opens_the_first_five_sentences(query):
    assert (
        PAGES.search.invoke(query)
        == "[Tessel Regatta] One boat. Two boats. Three. Four. Five."
    )


@pytest.mark.parametrize("query", ["clock", "Oldmore", "", "???"])
def test_a_miss_lists_similar_titles(query):
    result = PAGES.search.invoke(query)
    assert result.startswith("No page has that name") and "Aldmere" in result


def test_lookup_reads_on_and_each_question_starts_afresh():
    with session():
        PAGES.search.invoke("Tessel Regatta")
        found = [PAGES.lookup.invoke("Boats") for _ in range(3)]
    assert (
        "(1 of 2) Two boats." in found[0]
        and "(2 of 2) Six boats won." in found[1]
        and "No more" in found[2]
    )
    with session(), pytest.raises(ToolException, match="search first"):
        PAGES.lookup.invoke("boats")
