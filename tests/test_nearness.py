from hypothesis import given
from hypothesis import strategies as st

from constlint.measure.nearness import neighbours

OTHERS = [
    "Use British spelling.",
    "Greet the customer by name.",
    "Do not discuss politics.",
    "Indent code with four spaces.",
    "Mention the weather forecast.",
]


@given(st.lists(st.sampled_from(["red hat", "red fox", "a", "青い空", ""]), max_size=8))
def test_every_other_text_is_a_neighbour_once(texts):
    for index, others in enumerate(neighbours(texts, 10)):
        assert sorted(others) == [other for other in range(len(texts)) if other != index]


def test_rules_on_one_matter_meet_though_they_share_no_word():
    texts = ["Never refund a payment.", *OTHERS, "Reimburse whatever money was charged."]
    assert next(neighbours(texts, 1)) == [6]


def test_rules_that_name_one_tool_meet():
    texts = ["Call qzx_wvk.", *OTHERS, "Avoid qzx_wvk."]
    assert next(neighbours(texts, 1)) == [6]


def test_with_nothing_to_go_by_the_nearest_in_the_file_come_first():
    assert list(neighbours(["a"] * 9, 2))[4] == [3, 5]
