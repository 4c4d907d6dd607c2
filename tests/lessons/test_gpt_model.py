"""The lesson's numbers, on a random checkpoint, against a plain pass that shares no code with the engines."""

import itertools
import math

import numpy as np
import pytest
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from tests import checkpoints
from tests.support import problem_of
from tui_nlp.engines.neural import gpt, gpt_reading
from tui_nlp.engines.neural.decoding import best, search
from tui_nlp.engines.neural.gpt_writing import Writer
from tui_nlp.errors import InputError
from tui_nlp.formats import pretrained
from tui_nlp.steps.forks import Fork

TEXT = "The cat sat on the 北京 bank."


class Checkpoint:
    def __init__(self, folder):
        self.folder, self.weights = folder, load_file(folder / "model.safetensors")
        self.tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))

    def ids(self, text):
        return self.tokenizer.encode(text).ids

    def log_p(self, ids, weights=None):
        logits = checkpoints.plain_gpt2(weights or self.weights, np.array(ids))[0]
        return logits - np.log(np.exp(logits).sum(axis=1, keepdims=True))

    def bits(self, ids, weights=None):
        return -self.log_p(ids, weights)[np.arange(len(ids) - 1), ids[1:]] / math.log(2)

    def greedy(self, ids, length):
        for _ in range(length):
            ids = [*ids, int(self.log_p(ids)[-1].argmax())]
        return ids[-length:]

    def run(self, *forks, **options):
        problem = problem_of("gpt", **{"model": str(self.folder), "text": TEXT, **options})
        for fork in forks:
            problem = problem.with_fork(fork)
        run = problem.run()
        run.reach()
        return run


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return Checkpoint(checkpoints.write_gpt2(tmp_path_factory.mktemp("gpt")))


def close(found, wanted):
    assert found == pytest.approx(np.asarray(wanted), abs=1e-3)


@pytest.mark.parametrize("part", ["tokens", "predict", "heads", "write", "surprisal"])
def test_every_part_gives_the_tokens_their_surprisal_and_the_next(model, part):
    found, ids = model.run(part=part).result(), model.ids(TEXT)
    assert found["tokens"] == model.tokenizer.encode(TEXT).tokens
    assert found["surprisal"][0] is None
    close(found["surprisal"][1:], model.bits(ids))
    p = np.exp(model.log_p(ids)[-1])
    order = np.argsort(-p)[:12]
    assert [token for token, _ in found["next"]] == [model.tokenizer.id_to_token(at) for at in order]
    close([chance for _, chance in found["next"]], p[order])


def test_the_merges_are_replayed_by_rank_and_end_in_the_tokenizers_tokens(model):
    run = model.run(part="tokens", text="cat's bank")
    ranks = [run.step(index).formula.value for index in range(2, len(run) - 1)]
    pieces = model.tokenizer.encode("cat's bank").tokens
    assert len(ranks) == len("cat's bank") - len(pieces) > 2
    assert ranks == sorted(ranks)
    ids = run.history.cut(len(ranks), 0, len(run.distinct))[0]
    assert [run.history.tokens[token] for token in ids] == pieces


def test_any_attention_weight_is_traced_to_its_query_and_key(model):
    run, maps = model.run(part="heads"), checkpoints.plain_gpt2(model.weights, np.array(model.ids(TEXT)))[1]
    for place in np.ndindex(maps.shape):
        assert run.explain(("heads", "weight", *place)).value == pytest.approx(maps[place], abs=1e-4)
    size, dots = checkpoints.WIDTH // checkpoints.HEADS, []
    for key in range(4):
        dots.append(sum(run.explain(("heads", "product", 1, 2, 3, key, column)).value for column in range(size)))
    shares = np.exp(np.array(dots) / math.sqrt(size))
    close(shares / shares.sum(), maps[1, 2, 3, :4])


def test_the_lens_is_the_model_cut_short(model, monkeypatch):
    run, ids = model.run(), model.ids(TEXT)
    for layers in range(checkpoints.LAYERS + 1):
        monkeypatch.setattr(checkpoints, "LAYERS", layers)
        p = np.exp(model.log_p(ids)[-1])
        assert run.lens.leaders(layers, len(ids) - 1)[0] == p.argmax()
        close(run.explain(("lens", "probability", int(p.argmax()), layers, len(ids) - 1)).value, p.max())


@pytest.mark.parametrize(("head", "rows"), [(2, slice(4, 8)), ("all", slice(None))])
def test_a_head_switched_off_adds_nothing(model, head, rows):
    name = "transformer.h.0.attn.c_proj.weight"
    weights = model.weights | {name: model.weights[name].copy()}
    weights[name][rows] = 0
    wanted = model.bits(model.ids(TEXT), weights)
    assert abs(wanted - model.bits(model.ids(TEXT))).max() > 0.01
    for part in ("predict", "surprisal"):
        close(model.run(Fork(0, "head", (1, head), "off"), part=part).result()["surprisal"][1:], wanted)


def test_a_swapped_word_is_the_other_text(model):
    swapped = model.run(Fork(0, "word", (2,), "river dog")).result()
    assert swapped == model.run(text=TEXT.replace("cat", "river dog")).result()


def test_the_cache_writes_what_reading_everything_again_would(model):
    found, ids = model.run(length=6).result(), model.ids(TEXT)
    assert found["generated_ids"] == model.greedy(ids, 6)
    close(found["log_probability"], -model.bits(ids + found["generated_ids"])[-6:].sum() * math.log(2))


def test_a_beam_keeps_the_best_extensions(model):
    ids, beam = model.ids(TEXT), [(0.0, [])]
    for _ in range(3):
        rows = [(score, written, model.log_p(ids + written)[-1]) for score, written in beam]
        beam = sorted(((score + p, [*written, at]) for score, written, row in rows for at, p in enumerate(row)))[-3:]
    found = model.run(beam_width=3, length=3).result()
    assert found["generated_ids"] == beam[-1][1]
    writer = Writer(pretrained.load(model.folder), np.array(ids))
    assert writer.ids(best(search(writer, width=3, length=3)).words) == beam[-1][1]


def test_sampling_follows_the_seed_and_stays_within_top_k(model):
    drawn = [model.run(top_k=3, length=3, seed=seed).result()["generated_ids"] for seed in (0, 0, 1, 2, 3)]
    assert drawn[0] == drawn[1]
    assert len(set(map(tuple, drawn))) > 2
    for written, at in itertools.product(drawn, range(3)):
        assert written[at] in np.argsort(-model.log_p(model.ids(TEXT) + written[:at])[-1])[:3]


def test_writing_goes_on_from_a_forced_token(model):
    ids, (cat,) = model.ids(TEXT), model.ids(" cat")
    first = model.greedy(ids, 1)
    found = model.run(Fork(5, "token", (2,), "cat"), length=4).result()
    assert found["generated_ids"] == [*first, cat, *model.greedy([*ids, *first, cat], 2)]
    with pytest.raises(InputError, match="“zebra” is not one token"):
        model.run(Fork(5, "token", (2,), "zebra"), length=4)


def test_a_start_token_gives_the_first_word_a_surprisal(model):
    found, wanted = model.run(start_token=True).result(), model.bits(model.ids("<|endoftext|>" + TEXT))
    assert found["words"] == ["<|endoftext|>", *model.run().result()["words"]]
    close(found["surprisal"][1:], wanted)
    close(sum(found["word_surprisal"][1:]), wanted.sum())


def test_slices_and_batches_change_nothing(model, monkeypatch):
    texts, loaded = [TEXT, "a", "She sat", TEXT * 2, "The dog"], pretrained.load(model.folder)
    for size in (5, 192):
        monkeypatch.setattr(gpt, "SLICE", size)
        monkeypatch.setattr(gpt_reading, "SLICE", size)
        for text, bits in zip(texts, gpt_reading.surprisal(loaded, texts), strict=True):
            close(bits, model.bits(model.ids(text)))
        ids = np.array(model.ids(TEXT))
        maps = checkpoints.plain_gpt2(model.weights, ids)[1]
        habits = gpt_reading.look_inside(loaded, ids).layers[1].habits
        close(habits[:, 1], maps[1].diagonal(-1, 1, 2).mean(axis=1))
        close(habits[:, 3], maps[1, :, 1:, 0].mean(axis=1))


def test_text_past_the_context_is_refused_and_writing_stops_at_it(model, tmp_path):
    with pytest.raises(InputError, match=r"65 tokens long.* at most 64"):
        model.run(text="x" * 65)
    assert len(model.run(text="x" * 63, length=9).result()["generated"]) == 2
    (tmp_path / "long.txt").write_text("The cat\n" + "x" * 65)
    with pytest.raises(InputError, match=r"long.txt, line 2: this is 65 tokens long"):
        model.run(text=None, test=tmp_path / "long.txt")
