from unittest.mock import patch

from hypothesis import given
from hypothesis import strategies as st

from fofgraph.graph.ids import Ids, caseless
from fofgraph.graph.live.overlay import LiveIds
from fofgraph.service.searching import _matches

LETTERS = "aAsSßẞİ@é字"


@given(
    st.lists(st.text(LETTERS, min_size=1, max_size=4), unique=True),
    st.integers(0, 9),
    st.text(LETTERS, max_size=3),
)
def test_texts_are_found_in_any_case_whether_stored_or_added(texts, stored, typed):
    ids, wanted, expected = LiveIds(Ids.of(texts[:stored])), caseless(typed), [[], [], []]
    for text in texts[stored:]:
        ids.add(text)
    for number in range(len(ids)):
        if wanted in (folded := ids[number].casefold().removeprefix("@")):
            expected[0 if folded == wanted else 1 if folded.startswith(wanted) else 2].append(number)
    with patch("fofgraph.service.searching._AT_ONCE", 3):
        assert [numbers.tolist() for numbers in _matches(ids, wanted)] == expected
