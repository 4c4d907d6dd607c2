import random

import pytest

from tui_nlp.errors import InputError
from tui_nlp.formats.data import Data
from tui_nlp.formats.segmented.corpus import read_segmented, write_segmented
from tui_nlp.formats.segmented.dictionary import read_dictionary

LINES = ["我 爱 北京 天安门", "他 在 看书 。"]
CHARACTERS = "我\tS\n爱\tS\n北\tB\n京\tE\n天\tB\n安\tM\n门\tE\n\n他\tS\n在\tS\n看\tB\n书\tE\n。\tS\n\n"
NUMBERED = "".join("".join(f"{n}\t{word}{{0}}\n" for n, word in enumerate(line.split(), 1)) + "\n" for line in LINES)


def data(text):
    return Data("sample.txt", inline=text)


def with_separator(separator):
    return "".join(line.replace(" ", separator) + "\n" for line in LINES)


@pytest.mark.parametrize(
    "text",
    [
        *map(with_separator, [" ", "  ", "\u3000", "\t", "\xa0", "/", " / ", "/ ", "／", "|", ",", ", ", ";"]),
        "\n 我 爱 北京 天安门 \n\t\n他 在 看书 。",
        "# 示例语料\n" + with_separator(" "),
        "Exported 2024\nsentence\n" + with_separator(" "),
        '"我 爱 北京 天安门"\n"他 在 看书 。"\n',
        "我,爱,北京,天安门,\n,,,,\n他,在,看书,。,\n",
        "1\t我 爱 北京 天安门\n2\t他 在 看书 。\n",
        "我/r 爱/v 北京/ns 天安门/ns\n他/r 在/d 看书/v 。/w\n",
        "我_PN 爱_VV 北京_NR 天安门_NR\n他_PN 在_AD 看书_VV 。_PU\n",
        "19980101-01-001-001/m  我/r 爱/v [北京/ns 天安门/ns]ns\n19980101-01-001-002/m  他/r 在/d 看书/v 。/w\n",
        "我/s 爱/s 北/b 京/e 天/b 安/m 门/e\n他/s 在/s 看/b 书/e 。/s\n",
        CHARACTERS,
        NUMBERED.format("\tO\t-\t-"),
        NUMBERED.format("\t_" * 8),
    ],
)
def test_a_corpus_reads_the_same_however_it_is_laid_out(text):
    assert read_segmented(data(text)).lines == LINES


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "gbk"])
def test_a_corpus_reads_the_same_as_windows_saves_it(encoding, tmp_path):
    (tmp_path / "corpus.txt").write_bytes("\r\n".join(LINES).encode(encoding))
    assert read_segmented(Data.from_file(tmp_path / "corpus.txt")).lines == LINES


@pytest.mark.parametrize(
    "line", ["加 1/2 杯 水", "你好 , 世界", "是 / 否 都 可以 选", "# 话题 # 很 热", '" 好 "', "共 1,000 元", "100 km/h"]
)
def test_signs_that_are_text_stay_text(line):
    assert read_segmented(data(line)).lines == [line]


@pytest.mark.parametrize(
    "text",
    [
        "我 爱\n\n北京\n",
        with_separator("/"),
        CHARACTERS,
        NUMBERED.format(""),
        "# sent_id = 1\n" + NUMBERED.format("\t_" * 8),
    ],
)
def test_output_has_the_layout_of_the_input(text):
    corpus = read_segmented(data(text))
    assert "".join(write_segmented(corpus, [line.split() for line in corpus.lines])) == text


@pytest.mark.parametrize("text", ["我爱北京天安门。\n", "今天下雨,我们不去,你呢\n明天天晴,我们再去\n"])
def test_running_text_is_told_from_segmented_text_and_kept_whole(text):
    corpus = read_segmented(data(text))
    assert not corpus.is_cut
    assert corpus.lines == text.split()


@pytest.mark.parametrize(
    "text",
    [
        "研究\n生命\nT恤\n",
        "研究 3 vn\n生命 12\nT恤 n\n",
        "word,freq\n研究,3\n生命,12\nT恤,1\n",
        "词\t词频\n研究\t3\n生命\t12\nT恤\t1\n",
        '"研究";"3"\n"生命";"12"\n"T恤";"1"\n',
        "研究/vn\n生命/n\nT恤/n\n",
        "1\t研究\t300\n2\t生命\t20\n3\tT恤\t1\n",
        "研究、生命，T恤",
        '```csv\n"term" , "hits", "source"\n研究,3e2,news\n生命,1.2E+01,web\nT恤,1,web\n```',
        "研究 3\n生命 12\nT恤 #N/A\n",
        "# my words\n研究\u3000生命 T恤\n\n研究",
    ],
)
def test_a_dictionary_reads_the_same_however_it_is_laid_out(text):
    assert set(read_dictionary(data(text))) == {"研究", "生命", "T恤"}


@pytest.mark.parametrize("words", [["文本", "句子", "分词"], ["分词", "token", "词"], ["the", "word", "text", "count"]])
def test_a_word_that_could_name_a_column_stays_in_the_dictionary(words):
    assert set(read_dictionary(data("\n".join(words)))) == set(words)


@pytest.mark.parametrize("read", [read_segmented, read_dictionary])
def test_an_empty_file_is_refused_by_name(read):
    with pytest.raises(InputError, match=r"sample\.txt: there are no words"):
        read(data("\n \n# nothing\n"))


def test_any_text_reads_to_words_or_is_refused():
    generator = random.Random(4)
    parts = [*'我北京 \t\n\n/|,;"#[]_1BS\u3000\u200b\ufeff', "/n", "word", "\tB\n", "1\t"]
    for _ in range(2000):
        text = data("".join(generator.choices(parts, k=generator.randint(0, 10))))
        try:
            corpus, words = read_segmented(text), read_dictionary(text)
        except InputError:
            continue
        assert len(corpus.lines) == len(corpus.numbers) > 0
        assert all(line and line == " ".join(line.split()) for line in corpus.lines), text
        assert all(words)
