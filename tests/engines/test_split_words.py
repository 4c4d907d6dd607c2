import pytest

from tui_nlp.engines.words.split import split_words


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("Janet won't pay $3.50.", "Janet wo n't pay $ 3.50 ."),
        ("Dr. Lee’s dog cannot, I'm sure...", "Dr. Lee ’s dog can not , I 'm sure ..."),
        ("(https://example.org/a?b=1), me@example.org", "( https://example.org/a?b=1 ) , me@example.org"),
        ("U.S. well-known at 10:30 o'clock?!", "U.S. well - known at 10:30 o'clock ?!"),
        ("cafe\u0301 👍🏽 我 爱 你。", "cafe\u0301 👍🏽 我 爱 你 。"),
        ("", ""),
    ],
)
def test_words_are_cut_as_in_the_treebanks_and_stay_so(text, words):
    assert split_words(text) == split_words(words) == words.split()
