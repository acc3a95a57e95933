"""Every page's money equals a pandas recount, on models that were made before the table had any."""

import re
from io import BytesIO

import pandas as pd
import pytest
from django.test import Client
from django.urls import reverse

from tests.web.money.recount import PAYOFF, amounts, earned, loans, samples
from trees import storage
from trees.core.data.conditions import Condition
from trees.models import ShareLink
from trees.services.library.source import Source
from trees.services.rules import rule_sets

YOUNG = (Condition("age", (-float("inf"), 31)),)
SMALL = (Condition("loan", (-float("inf"), 1000)),)


def passing(rows, rule):
    for one in rule:
        values = rows[one.column]
        within = (
            values.between(*one.span, inclusive="right")
            if one.span and one.column != "region"
            else bool(one.span)
        )
        rows = rows[
            (values.notna() & within & ~values.isin(one.exclude))
            | values.isin(one.include)
            | (values.isna() & one.blank)
        ]
    return rows


def shown(cells):
    """The numbers in a row's money cells, with per cent as they are written."""
    texts = " ".join(text for cell in cells for text in (cell["text"], *cell.get("small", ())))
    return [float(number.replace(",", "")) for number in re.findall(r"-?[\d,.]+", texts)]


def expected(rows, *profits):
    whole, of_events, rate = amounts(rows)
    profits = profits or (earned(rows, "accept"), earned(rows, "review"))
    return [
        *(pytest.approx(x, abs=0.51) for x in (whole, of_events)),
        *[pytest.approx(100 * (rate or 0), abs=0.051)] * (rate is not None),
        *(pytest.approx(x, abs=0.51) for x in profits),
    ]


def get(client, route, *args, **query):
    return client.get(reverse(route, args=args), query)


@pytest.fixture
def rules(owner, tree):
    policy = rule_sets.Policy(((YOUNG, "拒绝"), (SMALL, "Review")), "ACCEPT")
    return rule_sets.create(policy, Source.of(tree), user=owner.user, summary="By hand")


def decided(rows):
    young, older = rows[rows.age <= 31], rows[rows.age > 31]
    return [
        (young, "decline"),
        (older[older.loan <= 1000], "review"),
        (older[~(older.loan <= 1000)], "accept"),
    ]


def test_nothing_changes_without_money(viewer, tree, rules):
    for page in (
        get(viewer, "tree_rules", tree.pk),
        get(viewer, "node", tree.pk, 1),
        get(viewer, "rules", rules.pk),
    ):
        assert not re.search("Amount|Profit", page.content.decode())


def test_nodes(viewer, tree, pay, frame):
    pay()
    for node, rule in storage.content_of(tree.current).paths():
        lines = get(viewer, "node", tree.pk, node).context["sums"]
        for i, rows in enumerate(samples(frame)):
            assert shown(cells[i] for _heading, cells in lines) == expected(passing(rows, rule))


def test_the_rule_table_sorts_by_profit(viewer, tree, pay, frame):
    pay()
    paths = dict(storage.content_of(tree.current).paths())
    lines = get(viewer, "tree_rules", tree.pk, inner="on", sort="validation.profit").context["lines"]
    for line in lines:
        for figures, rows in zip(line["samples"], samples(frame), strict=True):
            assert shown(figures["money"]) == expected(passing(rows, paths[line["key"]]))
    profits = [shown(line["samples"][1]["money"])[3] for line in lines]
    assert (len(lines), profits) == (len(paths), sorted(profits))


def test_mined_rules(owner, table, pay, frame, work):
    owner.post(
        reverse("mine", args=[table.pk]),
        {"target": "y", "weight": "w", "split_by": "part", "columns": ["age", "region"]},
    )
    job = work()
    pay()
    lines, mined = get(owner, "mined", job.pk).context["lines"], storage.content_of(job)
    assert len(lines) > 1
    for line in lines:
        for figures, rows in zip(line["samples"], samples(frame), strict=True):
            assert shown(figures["money"]) == expected(passing(rows, mined.rules[line["key"]]))


def test_a_rule_set_in_any_case_or_language(viewer, rules, pay, frame):
    pay()
    page = get(viewer, "rules", rules.pk).context
    for i, sample in enumerate(samples(frame)):
        for line, (_name, totals), (rows, outcome) in zip(
            page["lines"], page["by_outcome"], decided(sample), strict=False
        ):
            gain = [] if outcome == "accept" else [earned(rows, outcome) - earned(rows, "accept")]
            assert shown(line["samples"][i]["money"]) == expected(rows, earned(rows, outcome), *gain)
            assert totals[i]["money"] == line["samples"][i]["money"]
        profit = sum(earned(*pair) for pair in decided(sample))
        assert shown(page["by_outcome"][-1][1][i]["money"]) == expected(
            sample, profit, profit - earned(sample, "accept")
        )


def test_a_population_counts_profit_only_where_there_is_an_answer(viewer, table, pay, frame):
    mapping = {"event_when": "y = 'bad'", "non_event_when": "y = 'good'"}
    pay(exclusions=[{"formula": "age < 25"}], **mapping)
    page = get(viewer, "population", table.pk)
    for line, rows in zip(
        page.context["waterfall"].lines, (frame, frame[frame.age < 25], frame[frame.age >= 25]), strict=True
    ):
        assert (line.amount, line.event_amount, line.amount_rate) == pytest.approx(amounts(rows))
        assert line.profits == pytest.approx({outcome: earned(rows, outcome) for outcome in PAYOFF})
        assert f"{earned(rows, 'accept'):,.0f}" in page.content.decode()
    pay(target="region", event_when="region = 'n'", non_event_when="region = 's'", payoff={"go": "-2; 1"})
    every, unknown, _population = get(viewer, "population", table.pk).context["waterfall"].lines
    assert every.profits["go"] == (frame.region.map({"n": -2, "s": 1}) * frame.w).sum()
    assert (unknown.amount, unknown.profits) == (amounts(frame[frame.region.isin([*"ew"])])[0], {})


def test_an_outcome_without_a_payoff_leaves_the_total_unknown(viewer, rules, pay):
    pay(payoff={name: PAYOFF[name] for name in ("accept", "decline")})
    page = get(viewer, "rules", rules.pk)
    assert page.context["by_outcome"][-1][1][0]["money"][-1]["text"] == "–"
    assert "so their profit is unknown: “Review”" in page.content.decode()


def test_bins_and_crosses(owner, table, bin_table, pay, frame):
    model = bin_table(table, "y", weight="w", split_by="part")
    owner.post(reverse("new_cross", args=[model.pk]), {"first": "age", "second": "region"})
    model.refresh_from_db()
    pay()
    terms = [one for one in storage.content_of(model.current).decisions() if "age" in one.title]
    for term, route in zip(terms, ("bin_column", "bin_cross"), strict=True):
        sums = get(owner, route, model.pk, column=term.title).context["sums"]
        for i, left in enumerate(samples(frame)):
            assert shown(sums["total"][i][1]) == expected(left)
            for (_label, cells), rule in zip(sums["lines"], term.conjunctions, strict=True):
                rows = passing(left, rule)
                left = left.drop(rows.index)
                assert (cells[i][0], shown(cells[i][1])) == (len(rows), expected(rows))


def test_bands_and_cut_offs(owner, api, table, pay, frame, work):
    owner.post(reverse("start_goal", args=[table.pk]), {"goal": "scorecard"})
    model = work().model
    pay()
    frame["points"] = storage.content_of(model.current).totals(storage.table_of(table.current))
    page, quality = (
        get(owner, "card_quality", model.pk).context,
        api.get(f"/api/models/{model.pk}/revisions/1/quality").json(),
    )
    for i, rows in enumerate(samples(frame)):
        for _label, cells in page["bands"]:
            band = rows[
                rows.points.between(cells[i]["above"] or -1e9, cells[i]["up_to"] or 1e9, inclusive="right")
            ]
            assert shown(cells[i]["money"]) == expected(band)
        for cells, told in zip(
            page["cut_offs"], quality[("training", "validation")[i]]["cut_offs"], strict=True
        ):
            above = rows[rows.points > cells[i]["cut_off"]]
            assert shown(cells[i]["money"]) == expected(above, earned(above, "accept"))
            assert told["money"]["profit"] == pytest.approx(earned(above, "accept"))
    training, edges = samples(frame)[0], [cells[0]["cut_off"] for cells in page["cut_offs"]]
    best = max(edges, key=lambda edge: earned(training[training.points > edge], "accept"))
    assert page["best_cut_off"] == best
    above = training[training.points > best]
    lines = get(owner, "use_card", model.pk, cut_off=best).context["sums"]
    assert shown(cells[0] for _heading, cells in lines) == expected(above, earned(above, "accept"))
    owner.post(reverse("use_card", args=[model.pk]), {"cut_off": best, "outcome": "decline", "into": "new"})
    rules = table.current.fitted.get(kind="rules")
    assert shown(get(owner, "rules", rules.pk).context["lines"][1]["samples"][0]["money"]) == expected(
        above, earned(above, "accept")
    )
    assert get(owner, "export_file", model.pk, "xlsx").status_code == 200


@pytest.mark.parametrize("dropped", [[], ["rate"]])
def test_a_second_table(viewer, table, add_table, fit_tree, pay, dropped):
    other = loans(300, seed=1)
    second = add_table(other.drop(columns=dropped).to_csv(index=False))
    tree = fit_tree(table, {"target": "y", "weight": "w", "ignore": ["rate"]}, second=second, max_depth=1)
    pay()
    page = get(viewer, "node", tree.pk, 0)
    assert shown(cells[1] for _heading, cells in page.context["sums"]) == ([] if dropped else expected(other))
    assert ("no money is summed on it" in page.content.decode()) == bool(dropped)


def test_a_numeric_target_has_only_the_amount(viewer, table, fit_tree, pay, frame):
    tree = fit_tree(table, {"target": "age", "weight": "w"}, {"validation": "none"}, max_depth=1)
    pay()
    ((heading, cells),) = get(viewer, "node", tree.pk, 0).context["sums"]
    assert (heading["text"], shown(cells)) == ("Amount", [amounts(frame)[0]])


@pytest.mark.filterwarnings("ignore:The default load_merged_cells")
@pytest.mark.parametrize(
    ("format", "read"),
    [("csv", pd.read_csv), ("xlsx", lambda file: pd.read_excel(file, header=3, engine="calamine"))],
)
def test_reports_follow_the_payoffs_and_links_show_none(owner, rules, pay, frame, format, read):
    def report(client, *route):
        return read(BytesIO(get(client, *route, format).getvalue()))

    before = report(owner, "export_file", rules.pk)
    pay()
    after = report(owner, "export_file", rules.pk)
    for rows, suffix in zip(samples(frame), ("", " (validation)"), strict=True):
        assert [*after[f"Profit{suffix}"]] == pytest.approx([earned(*pair) for pair in decided(rows)])
        names = [name + suffix for name in ("Amount", "Amount of events", "Rate by amount")]
        assert tuple(after.loc[0, names]) == pytest.approx(amounts(decided(rows)[0][0]))
    owner.post(reverse("new_link", args=[rules.pk]), {"title": "Ours", "days": 7})
    secret = ShareLink.objects.get().secret
    assert {*report(Client(), "shared_file", secret)} <= {*before}
    assert not re.search("Amount|Profit", get(Client(), "shared", secret).content.decode())


def test_the_api_sets_money_and_lists_it(api, table, rules, frame):
    listing = f"/api/models/{rules.pk}/revisions/latest/rules"
    assert api.get(listing).json()["items"][0]["money"] is None
    answer = api.post(
        f"/api/tables/{table.pk}/money", {"amount": "loan", "payoff": PAYOFF}, "application/json"
    )
    assert answer.json()["totals"]["amount"] == amounts(frame)[0]
    assert api.get(f"/api/tables/{table.pk}/money").json() == answer.json()
    for name, sample in zip(("money", "validation_money"), samples(frame), strict=True):
        for rule, (rows, outcome) in zip(api.get(listing).json()["items"], decided(sample), strict=True):
            assert [*rule[name].values()][:4] == pytest.approx([*amounts(rows), earned(rows, outcome)])


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ({"amount": "region"}, "must hold numbers"),
        ({"amount": "lone"}, "Did you mean “loan”?"),
        ({"payoff": {"accept": {"on_event": "1 +", "on_non_event": 0}}}, "In the payoff of “accept”"),
        ({"payoff": PAYOFF, "target": "age"}, "Payoffs need an event"),
    ],
)
def test_the_api_refuses_what_cannot_be_summed(api, table, body, said):
    answer = api.post(f"/api/tables/{table.pk}/money", body, "application/json")
    assert answer.status_code == 400
    assert said in str(answer.json())


def test_money_in_a_fits_own_roles(api, table, work, frame):
    api.post(f"/api/tables/{table.pk}/fit", {"roles": {"target": "y", "amount": "loan"}}, "application/json")
    rules = api.get(f"/api/models/{work().model.pk}/revisions/1/rules").json()["items"]
    assert sum(rule["money"]["amount"] for rule in rules) == amounts(samples(frame)[0])[0]
