"""Which rows are asked for, how accuracy is measured meanwhile, and the two commands."""

import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from maxent_core import Config, DataOptions, load_dataset, suggest_rows, suspect_rows, train
from maxent_core.labelling import (
    Learner,
    Pool,
    Practice,
    describe_race,
    find_suspects,
    next_rows,
)
from maxent_core.labelling.curve import curve_of, interval, measuring_rows
from maxent_core.labelling.race import Labeller, race
from maxent_core.priors.earlier import model_as_file
from maxent_core.reading.readers.frames import frame_table
from maxent_core.stats.sampling import Sampling
from tests.helpers import maxent
from tests.labelling import TOPICS, book_for, calls, follow, key, pool_of, upload

WORDS = Config(char_ngrams=None, word_ngrams=1)
KEYWORDS = {name: words[:2] for name, words in TOPICS.items()}


def labeller_of(frame, truth, config=WORDS):
    pool = Pool(frame_table("calls", frame), DataOptions())
    learner = Learner(pool, config)
    return Labeller(pool, truth, learner), learner


def curve_for(labels):
    learner = Learner(labels.pool, WORDS)
    return learner.curve(learner.fit(labels))


def with_test_rows(rows, tests, labelled=0, **kind):
    frame, truth = calls(rows, labelled=labelled, **kind)
    frame.loc[rows - tests :, "label"] = truth[-tests:]
    return frame.assign(split=np.where(np.arange(rows) < rows - tests, "train", "test")), truth


# The learner


def grouped(frame):
    return frame.assign(team=np.arange(len(frame)) // 15), {"group": "team"}


def weighted(frame):
    return frame.assign(w=1.5 + np.arange(len(frame)) % 7), {"weight": "w"}


def tallied(frame):
    return frame.assign(n=1 + np.arange(len(frame)) % 3), {"frequency": "n"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "settings"),
    [
        (grouped, {}),
        (weighted, {"keywords": KEYWORDS}),
        (tallied, {"keywords": "names"}),
        (grouped, {"keywords": KEYWORDS, "self_train": True}),
        (weighted, {"early_stopping": True, "class_weight": "balanced"}),
    ],
)
def test_the_model_and_its_figure_are_those_of_train(kind, settings):
    frame, truth = calls(300, noise=0.5)
    (frame, options), config = kind(frame), WORDS.replace(**settings)
    book = book_for(upload(frame), **options)
    learner = Learner(book.pool, config)
    for count in (26, 4):
        labels = follow(book, truth, count)
        guide, fit = learner.fit(labels), train(labels.dataset, labels.settings(config))
        point, metrics = learner.curve(guide).points[-1], fit.report.metrics["test"]
        assert (point.accuracy, point.low, point.high) == pytest.approx(
            (metrics.accuracy, *metrics.interval)
        )
        expected = fit.model.predict(frame.iloc[guide.places]).probabilities
        assert guide.probabilities == pytest.approx(expected, abs=1e-5)
        assert guide.guesses(guide.places[0])[0].probability == pytest.approx(expected[0].max())
    assert not labels.dataset.part("test").sampling.is_plain


@pytest.mark.slow
def test_rows_that_an_earlier_model_has_seen_do_not_measure():
    frame, truth = with_test_rows(200, 80, labelled=40, noise=0.5)
    earlier = train(load_dataset(frame[120:160].assign(split="train")), WORDS).model
    config = Config(prior_model=model_as_file(earlier))
    labeller, learner = labeller_of(frame, truth, config)
    labeller.follow_queue(10)
    curve = learner.curve(learner.fit(labeller.labels))
    metrics = train(labeller.labels.dataset, config).report.metrics["test"]
    assert (curve.rows, curve.points[-1].accuracy) == (metrics.rows, metrics.accuracy)
    assert curve.rows <= 40
    assert "seen-rows-left-out" in {notice.code for notice in curve.notices}


@pytest.mark.parametrize("self_train", [False, True])
def test_keywords_alone_give_a_model_and_the_words_behind_it(self_train):
    frame, truth = calls(200, noise=0)
    labeller, learner = labeller_of(
        frame, truth, WORDS.replace(keywords=KEYWORDS, self_train=self_train)
    )
    guide = learner.fit(labeller.labels)
    is_right = np.array(guide.classes)[guide.leaders[:, 0]] == truth
    assert is_right.mean() > (0.93 if self_train else 0.7)
    place = int(np.flatnonzero(frame["text"].str.contains("router .*router"))[0])
    assert (guide.guesses(place)[0].label, guide.guesses(place)[0].words[0]) == (
        "internet",
        "router",
    )


def test_a_keyword_that_no_text_has_does_not_weaken_the_others_of_its_class():
    frame, truth = calls(1400, noise=0)
    idle = [f"absent{letter}" for letter in "abcdefgh"]
    found = []
    for keywords in (KEYWORDS, KEYWORDS | {"billing": [*KEYWORDS["billing"], *idle]}):
        labeller, learner = labeller_of(frame, truth, WORDS.replace(keywords=keywords))
        found.append(learner.fit(labeller.labels).probabilities)
    assert found[1] == pytest.approx(found[0], abs=0.01)


def test_the_first_labels_overrule_keywords_less_than_at_their_usual_strength():
    practice, kept = Practice("call_routing"), []
    pool, config = pool_of(practice.file), Config(keywords="call_routing")
    truth = np.array([practice.answer(pool.row_at(n)) for n in range(len(pool))], object)
    for own in (config, config.replace(scale=8)):
        labeller = Labeller(pool, truth, Learner(pool, own))
        was_right = labeller.is_right()
        labeller.follow_queue(8)
        kept.append(labeller.is_right()[was_right].mean())
    assert kept[0] > kept[1]


def test_one_class_gives_no_model_and_a_table_gets_one_at_its_second():
    sizes = np.random.default_rng(0).permutation(200) + 0.5
    frame = pd.DataFrame({"size": sizes, "label": "", "split": "train"})
    frame.loc[0, ["label", "split"]] = "big", "test"
    truth = np.where(sizes > 120, "big", "small").astype(object)
    labeller, learner = labeller_of(frame, truth, Config.preset("auto"))
    labeller.answer(np.flatnonzero(sizes < 3).tolist())
    assert not learner.fit(labeller.labels).has_model
    for _ in range(3):
        labeller.follow_queue(7)
    [asked] = next_rows(labeller.labels, learner.fit(labeller.labels), 1)
    assert abs(sizes[asked.place] - 120) < 20
    assert {word.split()[0] for guess in asked.likeliest for word in guess.words} == {"size"}


def test_a_pool_too_large_to_score_is_worked_through(monkeypatch):
    monkeypatch.setattr("maxent_core.labelling.scoring.MOST_SCORED", 20)
    labeller, learner = labeller_of(*with_test_rows(90, 10, labelled=10))
    guide = learner.fit(labeller.labels)
    assert (len(guide.places), "leaves out 50 " in guide.notices[0]) == (20, True)
    for _ in range(7):
        labeller.follow_queue(10)
    assert labeller.labels.remaining == 0


# The queue


def test_the_closest_call_comes_first_and_its_near_copies_do_not_follow():
    frame, truth = with_test_rows(420, 10, labelled=60, noise=0)
    frame.loc[60:359, "text"] = [f"unheard of and puzzling {n}" for n in range(300)]
    labeller, learner = labeller_of(frame, truth)
    guide = learner.fit(labeller.labels)
    margins = guide.model.predict(frame[60:410]).margin
    assert set(np.argsort(margins)[:300]) == set(range(300))
    asked = next_rows(labeller.labels, guide, 16)
    assert [one.place < 360 for one in asked] == [True, *[False] * 15]
    assert asked[0].margin == pytest.approx(margins.min(), abs=1e-4)
    later = next_rows(labeller.labels, guide, 15, waiting=[asked[0].row.key])
    assert [one.place for one in later] == [one.place for one in asked[1:]]


def test_a_class_with_few_rows_gets_its_turn():
    frame, truth = with_test_rows(400, 10, labelled=150)
    frame.loc[frame.index[frame["label"] == "moving"][3:-5], "label"] = ""
    labeller, learner = labeller_of(frame, truth)
    asked = next_rows(labeller.labels, learner.fit(labeller.labels), 12)
    sought = [one.place for one in asked if '"moving" has few rows' in one.reason]
    assert truth[sought].tolist() == ["moving"] * 3


def test_every_row_is_asked_for_once_and_skipped_ones_only_on_request():
    frame, _ = calls(40)
    book = book_for(upload(pd.concat([frame, frame[:5]])))
    asked = next_rows(book.labels(), None, 99)
    assert sorted(one.place for one in asked) == list(range(45))
    labels = book.skip(asked[0].row.key)
    assert asked[0].place not in [one.place for one in next_rows(labels, None, 99)]
    assert [one.place for one in next_rows(labels, None, 9, only="skipped")] == [asked[0].place]


# The curve


@pytest.mark.slow
def test_random_rows_are_trained_on_by_no_page_and_a_curve_outlives_a_restart():
    frame, truth = calls(300)
    book = book_for(upload(frame))
    labels = follow(book, truth, 60)
    dataset = labels.dataset
    drawn = dataset.places[measuring_rows(labels)]
    assert len(drawn) == 12
    assert dataset.places[dataset.rows("test")].tolist() == drawn.tolist()
    assert not set(book.pool.texts[book.pool.reserve]) & set(dataset.unlabelled)
    assert len(book.pool.base.notices) == 2  # of blank rows, and outdated now
    assert not set(book.pool.base.notices) & set(dataset.notices)
    learner = Learner(book.pool, WORDS)
    curve, model = learner.curve(learner.fit(labels)), learner.fit(labels).model
    assert curve.points[-1].labels == 48
    assert curve.points[-1].accuracy == np.mean(
        model.predict(frame.iloc[drawn]).labels == truth[drawn]
    )
    assert "too early" in curve.sentence
    again = book_for(upload(frame))
    assert curve_for(again.labels()) == curve


@pytest.mark.slow
def test_the_interval_holds_the_true_accuracy_at_its_rate_and_chosen_rows_would_not():
    population, answers = calls(1500, seed=999, noise=0.4)
    holds, on_chosen = [], []
    for seed in range(24):
        frame, labelled = calls(250, seed, noise=0.4)
        labeller, learner = labeller_of(frame, labelled)
        labeller.follow_queue(30)
        guide = learner.fit(labeller.labels)
        chosen = [one.place for one in next_rows(labeller.labels, guide, 30, only="chosen")]
        labeller.answer(one.place for one in next_rows(labeller.labels, guide, 40, only="random"))
        labels, classes = labeller.labels, np.array(guide.classes, object)
        guesses = classes[guide.leaders[:, 0]]
        [point] = curve_of(labels, measuring_rows(labels), {24: learner.scored(labels)}).points
        truth = np.mean(guide.model.predict(population).labels == answers)
        holds.append(point.low <= truth <= point.high)
        low, high = interval(guesses[chosen] == labelled[chosen], Sampling.plain(30))
        on_chosen.append(low <= truth <= high)
    assert np.mean(holds) >= 0.875
    assert np.mean(on_chosen) < 0.6


def test_the_interval_allows_for_groups_and_for_skipped_rows():
    rng, holds = np.random.default_rng(0), []
    for _ in range(1000):
        chances = rng.beta(1.4, 0.6, 40).repeat(5)  # 0.7 on average
        is_right, groups = rng.random(200) < chances, np.arange(200) // 5
        is_kept = is_right | (rng.random(200) < 0.5)
        ends = [
            interval(is_right, Sampling(np.ones(200), groups)),
            interval(is_right, Sampling.plain(200)),
            interval(
                is_right[is_kept],
                Sampling(np.ones(200), groups[np.argsort(~is_kept, kind="stable")]),
            ),
        ]
        holds.append([low <= 0.7 <= high for low, high in ends])
    grouped, ungrouped, with_skips = np.mean(holds, axis=0)
    assert 0.92 < grouped < 0.97
    assert ungrouped < 0.87
    assert with_skips > 0.92


def test_skips_unseen_classes_and_changed_test_labels_are_named():
    frame, truth = calls(300)
    book = book_for(upload(frame))
    labels = follow(book, truth, 40)
    first, second = (one.row.key for one in next_rows(labels, None, 2, only="random"))
    book.skip(first)
    book.label(second, "billing")
    curve = curve_for(book.label(second, "rare"))
    told = {notice.code for notice in curve.notices}
    assert told >= {"measuring-rows-skipped", "untrained-classes", "test-labels-changed"}
    assert curve.points[-1].accuracy <= 8 / 9


def test_the_sentence_says_when_labels_pay_and_when_they_no_longer_do():
    labeller, learner = labeller_of(*with_test_rows(900, 500, noise=0))
    labeller.draw(7, np.random.default_rng(1))
    labeller.follow_queue(7)
    assert "still pays" in learner.curve(learner.fit(labeller.labels)).sentence
    labeller.follow_queue(200)
    assert "pays little" in learner.curve(learner.fit(labeller.labels)).sentence


# Suspects, and practice


def test_wrong_labels_are_found_in_every_split_until_they_are_settled():
    frame, truth = calls(150, labelled=150, noise=0)
    frame["split"] = ["train"] * 110 + ["dev"] * 20 + ["test"] * 20
    for row in (5, 115, 140):
        frame.loc[row, "label"] = next(name for name in TOPICS if name != truth[row])
    book = book_for(upload(frame))
    found = find_suspects(book.labels(), WORDS)[:3]
    named = {(one.row.number, one.row.split, one.suggested) for one in found}
    assert named == {(row + 2, frame["split"][row], truth[row]) for row in (5, 115, 140)}
    in_python = [suspect_rows(book.pool.base, WORDS, held_out=both) for both in (True, False)]
    assert (set(in_python[0].index[:3]), in_python[1].index[0]) == ({7, 117, 142}, 7)
    book.keep(key(book, 7))
    book.drop(key(book, 117))
    labels = book.label(key(book, 142), truth[140])
    assert all(one.is_settled(labels) for one in found)
    assert not {one.row.number for one in find_suspects(labels, WORDS)} & {7, 117, 142}


def test_practice_hides_the_training_labels_and_knows_them(calls):
    practice = Practice("call_routing")
    pool = pool_of(practice.file)
    assert pool.base.sizes() == {"train": 0, "dev": 0, "test": calls.sizes()["test"]}
    assert [practice.answer(pool.row_at(n)) for n in range(9)] == calls.labels[:9].tolist()
    assert Practice.of(practice.file).classes == practice.classes
    assert Practice.of(replace(practice.file, content=b"text\nmine")) is None


def test_both_sides_of_a_race_start_alike():
    frame, truth = with_test_rows(400, 200, noise=0)
    first, last = race(pool_of(upload(frame)), truth, WORDS, [5, 12])
    assert first.chosen == first.random < last.chosen
    assert f"{last.chosen:.1%}" in describe_race([first, last])


# The commands


def test_suggest_numbers_rows_as_a_spreadsheet_does(tmp_path):
    frame, _ = calls(60, labelled=30)
    frame.loc[40, "text"] = "=two\nlines"
    rows = [
        f'"{text}",{label},{"no" if n % 7 == 0 else "yes"}' for n, (text, label) in frame.iterrows()
    ]
    rows = ["Calls in May", "", "text,label,use", *rows[:35], "", *rows[35:]]
    (path := tmp_path / "calls.csv").write_text("\n".join(rows))
    arguments = ("suggest", path, "--skip-rows", 2, "--where", "use=yes", "--count", 99)
    found = maxent(*arguments, "--json").json
    blank = {n for n, row in enumerate(rows, 1) if row.endswith(",,yes")}
    assert sorted(one["row"] for one in found) == sorted(blank)
    assert [one["margin"] for one in found] == sorted(one["margin"] for one in found)
    assert all({one["label"], one["runner_up"]} < TOPICS.keys() for one in found)
    sheet = pd.read_csv(io.StringIO(maxent(*arguments).out), index_col="row")
    assert sheet["label"].isna().all()
    assert sheet["label_guess"].tolist() == [one["label"] for one in found]
    assert sheet["text"][45] == "'=two\nlines"
    assert all(text.lstrip("'") in rows[row - 1] for row, text in sheet["text"].items())


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["blank labels", "no label column", "new column", "bare lines"])
def test_a_sheet_is_filled_in_and_handed_back_and_is_never_overwritten(tmp_path, kind):
    frame, truth = calls(40)
    frame["text"] = "@support " + frame["text"]
    path, out, first = tmp_path / "calls.csv", tmp_path / "next.csv", 2 - (kind == "bare lines")
    frame[["text", "label"] if kind == "blank labels" else ["text"]].to_csv(
        path, index=False, header=first == 2
    )
    label = "team" if kind == "new column" else "label"
    flags = ("--char-ngrams", "none", *(["--new-label", label] if label == "team" else []))
    assert "no model yet" in maxent("suggest", path, "--count", 12, "--out", out, *flags).err
    sheet = pd.read_csv(out)
    sheet.assign(**{label: truth[sheet["row"] - first]}).to_csv(out, index=False)
    refused = maxent("suggest", path, "--out", out)
    assert (refused.code, "may hold your work" in refused.err) == (2, True)
    found = maxent("suggest", path, out, "--count", 28, "--json", *flags).json
    assert {one["row"] for one in found} == set(range(first, first + 40)) - set(sheet["row"])
    assert found[0]["label"] in TOPICS
    read = maxent("data", path, out, "--json", *flags[2:]).json
    assert not any("is left out" in notice for notice in read["notices"])
    assert (read["rows"], read["columns"]["text"], read["columns"][label]) == (12, "text", "label")


def test_a_first_sheet_covers_every_class_and_its_accuracy_is_called_too_low(tmp_path):
    frame, truth = calls(300, noise=0)
    path, out, words = (tmp_path / name for name in ("calls.csv", "next.csv", "words.csv"))
    frame.to_csv(path, index=False)
    # No row of the class with all its words is a close call.
    known = KEYWORDS | {"moving": TOPICS["moving"]}
    words.write_text("\n".join(f"{name},{','.join(own)}" for name, own in known.items()))
    assert maxent("suggest", path, "--keywords", words, "--count", 15, "--out", out).code == 0
    sheet = pd.read_csv(out)
    sheet.assign(label=truth[sheet["row"] - 2]).to_csv(out, index=False)
    data = load_dataset([path, out])
    assert set(data.labels) == set(TOPICS)
    assert any("15 rows were suggested for being hard" in notice for notice in data.notices)


def test_a_column_named_as_one_of_the_sheet_keeps_its_values(tmp_path):
    path, out = tmp_path / "deals.csv", tmp_path / "next.csv"
    path.write_text("margin,label\n1.5,low\n2.5,low\n8.5,high\n9.5,high\n5.25,\n")
    assert maxent("suggest", path, "--out", out).code == 0
    pd.read_csv(out).assign(label="low").to_csv(out, index=False)
    assert load_dataset([path, out]).inputs["margin"].tolist() == [1.5, 2.5, 8.5, 9.5, 5.25]


def test_suggest_works_from_keywords_and_refuses_what_it_cannot_use(tmp_path):
    texts = ["my bill is a high charge", "router or bill please", "the wifi router is down"]
    (path := tmp_path / "texts.txt").write_text("\n".join(texts))
    (words := tmp_path / "words.csv").write_text(
        "label,keywords\na,bill\na,charge\nb,router\nb,wifi"
    )
    assert maxent("suggest", path, "--keywords", words, "--json").json[0]["row"] == 2
    config = Config(keywords=words)
    assert suggest_rows(pd.DataFrame({"text": texts}), config, count=1).index.tolist() == [1]
    full = maxent("suggest", "moons")
    assert (full.code, "nothing to label" in full.err) == (2, True)
    path.write_text("size,label\n1.5,a\n2.5,b\n3.5,\n")
    assert "no text column" in maxent("suggest", path, "--keywords", words).err


@pytest.mark.slow
@pytest.mark.parametrize(
    ("command", "flags", "acts"),
    [
        ("suggest", ("--solver", "sga", "--max-passes", 1), True),
        ("suggest", ("--no-calibrate",), True),
        ("suggest", ("--early-stopping",), True),
        ("suggest", ("--knots", 4), False),
        ("suggest", ("--split-seed", 3), False),
        ("suspects", ("--solver", "sga", "--max-passes", 1), True),
        ("suspects", ("--sigma2", 1), True),
        ("suspects", ("--sigma2", 50), False),
        ("suspects", ("--patience", 2), False),
    ],
)
def test_a_flag_acts_or_is_said_to_have_no_effect(tmp_path, command, flags, acts):
    calls(90, labelled=70, noise=0.5)[0].to_csv(path := tmp_path / "calls.csv", index=False)
    plain, result = (maxent(command, path, "--json", *own) for own in ((), flags))
    assert "no effect" not in plain.err
    assert (result.json != plain.json, f"{flags[0]} has no effect" in result.err) == (
        acts,
        not acts,
    )


def test_suspects_names_the_file_and_row_of_a_wrong_test_label(tmp_path):
    (first, _), (second, truth) = (calls(size, size, size, noise=0) for size in (90, 20))
    second.loc[4, "label"] = wrong = next(name for name in TOPICS if name != truth[4])
    first.to_csv(path := tmp_path / "calls.csv", index=False)
    second.to_csv(test := tmp_path / "test.csv", index=False)
    result = maxent("suspects", path, "--test", test, "--char-ngrams", "none", "--json")
    expected = {
        "row": 6,
        "label": wrong,
        "suggested": truth[4],
        "split": "test",
        "file": "test.csv",
    }
    assert result.json[0].items() >= expected.items()
    assert "yardstick" in result.err


def test_if_every_row_is_kept_for_measuring_the_keywords_still_give_a_model():
    frame = pd.DataFrame({"text": ["no picture at all", "is this a scam"], "label": ""})
    config = Config(keywords={"tv": ["picture"], "fraud": ["scam"]})
    labeller, learner = labeller_of(frame.set_axis([2, 3]), np.array(["tv", "fraud"]), config)
    assert len(labeller.labels.pool.reserve) == 2
    assert learner.fit(labeller.labels).model.predict(frame).labels.tolist() == ["tv", "fraud"]
