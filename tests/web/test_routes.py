"""Every route, against everyone."""

import re
from dataclasses import dataclass
from urllib.parse import urlencode

import pytest
from django.core.files.base import ContentFile
from django.db import connection, reset_queries, transaction
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.urls import get_resolver, reverse

from tests import datasets
from tests.web.routes import FIELDS_WITH_IDS, ROUTES
from trees import storage
from trees.core import parquet
from trees.core.binning import BinParams
from trees.core.data.roles import Roles
from trees.core.models.tree.model import rules_of
from trees.core.rulesets.goal import PolicyParams
from trees.core.rulesets.mine import MineParams
from trees.core.scorecard.params import ClassicParams
from trees.models import Comment, GuideFile, Invitation, Membership, Role, Token
from trees.services import results
from trees.services.accounts import teams, users
from trees.services.bins import binning
from trees.services.deliver import scoring
from trees.services.guides import files as guide_files
from trees.services.library import items, sharing, trash
from trees.services.library.source import Source
from trees.services.rules import rule_finding, rule_sets, trade_offs
from trees.services.scorecard import building
from trees.services.tables.roles import set_roles
from trees.storage import bounds

MEMBERS = ("viewer", "editor", "owner")
REFUSALS = ("sign in", 403, 404, 405)
# What a path's first id stands for, by the word before it.
OBJECTS = {"teams": "team", "tables": "table", "models": "tree", "library": "tree", "jobs": "job"}
VALUES = {"node": 0, "column": 0, "number": 1, "revision": 1, "format": "json", "action": "cuts"}
VALUES |= {"slug": "play_ball", "token": "unknown", "uidb64": "MA"}
JSON = {"api:score_rows": {"rows": [{}]}, "api:edit": {"action": "prune", "node": 0}}
JSON |= {"api:use_card": {"cut_off": 500}, "api:choose_point": {"point": 1}}
JSON |= {"api:derive_column": {"name": "w", "formula": "Wind"}, "api:remove_derived_column": {"name": "w"}}
JSON |= {"api:score_softly": {"rows": [{}]}}
JSON |= {"api:change_batch": {"adds": True}}
JSON |= {"api:pick_mined": {"ids": [1]}, "api:pick_nodes": {"ids": [1]}, "api:set_roles": {"target": "Wind"}}
CHANGE = r'(INSERT INTO|UPDATE|DELETE FROM) "trees_(?!token)'
UPLOADS = ("api:add_batch", "api:upload", "api:append_rows", "api:upload_guide", "api:score_file")
UPLOADS += ("api:import_model", "api:make_list")
STUMP = """tree
version=v4
num_tree_per_iteration=1
objective=binary sigmoid:1
feature_names=Wind_Weak
feature_infos=[0:1]

Tree=0
num_leaves=2
split_feature=0
threshold=0.5
decision_type=2
left_child=-1
right_child=-2
leaf_value=0.2 -0.9

end of trees
"""


@dataclass
class Route:
    name: str
    needs: dict
    fields: dict
    subject: str | None

    @classmethod
    def of(cls, line):
        name, *words = line.split()
        needs, fields = (dict(word.split(mark) for word in words if mark in word) for mark in ":=")
        return cls(name, needs, fields, next((word for word in words if word.isalpha()), None))


def patterns(resolver, prefix="", namespace=""):
    for one in resolver.url_patterns:
        if hasattr(one, "url_patterns"):
            yield from patterns(
                one, prefix + str(one.pattern), f"{one.namespace}:" if one.namespace else namespace
            )
        else:
            yield f"{namespace}{one.name}", prefix + str(one.pattern)


PATHS = [*patterns(get_resolver())]
TABLE = {route.name: route for route in map(Route.of, filter(None, ROUTES.splitlines()))}


@pytest.fixture
def make_library(add_table, fit_tree, work):
    def make_library(person):
        header, *days = datasets.path_of("play_ball.csv").read_text().splitlines(keepends=True)
        # Three times over, or mining would find no rule that is more than luck.
        user, table = person.user, add_table(header + "".join(days * 3), "天气.csv", by=person)
        set_roles(table, Roles.of(target="PlayBall"))
        tree = fit_tree(table, algorithm="id3")
        source, first = Source.of(tree), next(rules_of(storage.content_of(tree.current)))
        policy = rule_sets.Policy(((first.conditions, "Yes"),), "No")
        made = {"team": person.team, "table": table, "tree": tree}
        made["rules"] = rule_sets.create(policy, source, user=user, summary="Picked")
        made["bins"] = binning.start_binning(source, BinParams.of(), user=user) and work().model
        everything = ClassicParams.of(selection="none")
        made["card"] = building.start_classic(made["bins"].current, everything, user=user) and work().model
        made["mining"] = rule_finding.start_mining(source, MineParams.of(), user=user) and work()
        made["curve"] = trade_offs.start(source, PolicyParams.of(max_rules=1), user=user) and work()
        made["job"] = scoring.score_table(tree.current, table, user=user) and work()
        guide_files.upload(team=person.team, user=user, file=ContentFile(STUMP.encode(), "m.txt"))
        made["guide"] = GuideFile.objects.get(pk=work().result["guide"])
        return made

    return make_library


class World:
    def __init__(self, made, people):
        owner, tree = people["owner"], made["tree"]
        self.people = people | {"anonymous": Client(), "link holder": Client()}
        link = sharing.create_link(tree.current, user=owner.user, title="Shared", days=None)
        self.secrets = {
            "shared": link.secret,
            "join": teams.invite(owner.team, user=owner.user, role=1, days=1),
        }
        assert self.people["link holder"].get(link.get_absolute_url()).status_code == 200
        self.tokens = {
            who: users.create_token(user=p.user, name=who, can_write=True) for who, p in people.items()
        }
        self.tokens["link holder"] = link.secret
        items.comment(tree.current, "The owner's", user=owner.user)
        made = made | {"link": link, "comment": Comment.objects.get(), "invitation": Invitation.objects.get()}
        made["batch"] = tree.batches.get()
        made |= {
            "member": Membership.objects.get(role=Role.VIEWER),
            "account": Token.objects.get(name="owner"),
        }
        self.ids = {name: thing.pk for name, thing in made.items()}

    def url(self, route, **others):
        path, values = dict(PATHS)[route.name], {}
        place = path.removeprefix("api/").split("/")[0]
        for name in re.findall(r"(\w+)>", path):
            if name == "secret":
                values[name] = others.get(name) or self.secrets[place]
            elif name == "pk" or (path.startswith("api/") and not values):
                values[name] = self.ids[route.subject or OBJECTS.get(place, place)]
            elif route.name == "card_edit":
                values[name] = "reason"
            else:
                values[name] = VALUES[name] if name in VALUES else self.ids[name]
        return reverse(route.name, kwargs=values)

    def ask(self, who, method, route, fields=None, **others):
        """The answer, and whether it wrote to Rulewood's tables. Nothing that it does lasts."""
        client, url = Client(), self.url(route, **others)
        client.cookies.load({name: cookie.value for name, cookie in self.people[who].cookies.items()})
        data = {
            name: self.ids[value[1:]] if value[0] == "@" else value for name, value in route.fields.items()
        }
        url += f"?{urlencode(data)}" * (method == "POST")  # some views read a field from either place
        data, more = data | (fields or {}), {}
        if route.name in UPLOADS:
            data["file"] = ContentFile(b"x,y\n1,2\n", "new.csv")
        elif route.name.startswith("api:") and method == "POST":
            data, more = data | JSON.get(route.name, {}), {"content_type": "application/json"}
        headers = {"Authorization": f"Bearer {self.tokens[who]}"} if who in self.tokens else {}
        reset_queries()  # the log is bounded, and once full it would seem to get no more
        with transaction.atomic(), CaptureQueriesContext(connection) as queries:
            answer = getattr(client, method.lower())(url, data, headers=headers, **more)
            transaction.set_rollback(True)
        return answer, any(re.match(CHANGE, q["sql"]) for q in queries)


@pytest.fixture
def world(make_library, owner, editor, viewer, stranger, settings):
    settings.OPEN_SIGN_UP = settings.SENDS_MAIL = True
    return World(
        make_library(owner), {"owner": owner, "editor": editor, "viewer": viewer, "stranger": stranger}
    )


def outcome(answer):
    if answer.status_code == 401 or answer.get("Location", "").startswith("/login/?next="):
        return "sign in"
    return answer.status_code if answer.status_code in REFUSALS else "allowed"


def expected(who, need):
    if need in ("anyone", "holder", "nobody"):
        return 404 if need == "nobody" else "allowed"
    if who in ("anonymous", "link holder"):
        return "sign in"
    if need in ("user", "self"):
        return "allowed" if need == "user" or who == "owner" else 404
    if who == "stranger":
        return 404
    return "allowed" if MEMBERS.index(who) >= MEMBERS.index(need) else 403


def test_the_table_has_every_route():
    assert sorted(TABLE) == sorted(name for name, _ in PATHS)


def test_every_route_against_everyone(world):
    wrong = []
    for route in TABLE.values():
        for method, need in route.needs.items():
            for who in world.people:
                answer, wrote = world.ask(who, method, route)
                got, wanted = outcome(answer), expected(who, need)
                if got != wanted or (wrote and (wanted != "allowed" or method == "GET")):
                    wrong.append(f"{method} {route.name} as {who}: {got}, not {wanted}; wrote: {wrote}")
    assert not wrong, "\n".join(wrong)


def test_a_method_that_is_not_listed_lets_nobody_further(world):
    wrong = []
    for route in TABLE.values():
        for method in {"GET", "POST"} - route.needs.keys():
            [need] = route.needs.values()
            for who in world.people:
                answer, wrote = world.ask(who, method, route)
                sibling = [path for _, path in PATHS].count(dict(PATHS)[route.name]) > 1  # they share a path
                if not sibling and (wrote or (expected(who, need) != "allowed" == outcome(answer))):
                    wrong.append(f"{method} {route.name} as {who}")
    assert not wrong, "\n".join(wrong)


def test_a_link_needs_its_own_secret(world):
    held = [route for route in TABLE.values() if "holder" in route.needs.values()]
    assert {
        outcome(world.ask(who, "GET", route, secret="wrong")[0]) for route in held for who in world.people
    } == {404}


def test_a_read_only_token_changes_nothing(world):
    Token.objects.update(can_write=False)
    for route in TABLE.values():
        if route.name.startswith("api:") and (need := route.needs.get("POST")):
            answer, wrote = world.ask("owner", "POST", route)
            only_reads = need == "viewer" and route.name != "api:write_report"  # which starts a job
            assert (outcome(answer), wrote) == ("allowed" if only_reads else 403, False), route.name


def test_another_teams_id_inside_a_form_is_not_found(world, make_library, stranger):
    theirs, wrong = make_library(stranger), []
    for name, method, field in map(str.split, filter(None, FIELDS_WITH_IDS.splitlines())):
        field, thing = field.split("=@")
        answer, wrote = world.ask("owner", method, TABLE[name], {field: str(theirs[thing].pk)})
        if answer.status_code != 404 or wrote:
            wrong.append(f"{method} {name} with {field}: {answer.status_code}")
    assert not wrong, "\n".join(wrong)


def test_no_route_breaks_on_a_model_whose_table_is_gone(world, owner, team):
    trash.put(team.datasets.get(), user=owner.user)
    trash.empty(team, [world.ids["table"]], user=owner.user)
    routes = [route for route in TABLE.values() if "models/<" in dict(PATHS)[route.name]]
    statuses = {
        world.ask("owner", method, route)[0].status_code for route in routes for method in route.needs
    }
    assert 200 in statuses <= {200, 201, 202, 204, 302, 400, 404}


def test_no_page_has_an_inline_script(world):
    inline = (
        r'<script(?![^>]*(\bsrc="/|type="application/json"))|<[^>]+\s(on[a-z]+|hx-on[:\w-]*)=|"javascript:'
    )
    answers = {
        route.name: world.ask("owner", "GET", route)[0] for route in TABLE.values() if "GET" in route.needs
    }
    pages = {name: page for name, page in answers.items() if page["Content-Type"].startswith("text/html")}
    assert len(pages) > 40
    for name, page in pages.items():
        assert page["Content-Security-Policy"].startswith("default-src 'self';"), name
        assert not re.search(inline, page.text), name


def test_no_route_loads_a_large_table_or_model_in_the_web_process(world, monkeypatch):
    """With everything counted as large, each answers without loading, or gives the request up unchanged."""
    loaded, handed_over = [], set()
    monkeypatch.setattr(bounds, "SMALL", 0)
    monkeypatch.setattr(storage.cache, "kept", lambda key, make, size: make())
    monkeypatch.setattr(storage, "load_model", loaded.append)
    monkeypatch.setattr(results, "awaited", results.done)  # no worker runs here
    monkeypatch.setattr(parquet.pq, "ParquetFile", loaded.append)
    for route in TABLE.values():
        for method in route.needs:
            reset_queries()
            try:
                with bounds.only_small(), CaptureQueriesContext(connection) as queries:
                    world.ask("owner", method, route)
            except bounds.Large:
                handed_over.add(route.name)
                assert not any(re.match(CHANGE, query["sql"]) for query in queries), route.name
            assert not loaded, route.name
    assert {
        "tree",
        "node_details",
        "rows",
        "shared",
        "api:list_rules",
        "api:get_table",
        "api:get_job",
    } <= handed_over
    assert not handed_over & {
        "team",
        "history",
        "export",
        "export_file",
        "shared_file",
        "api:export",
        "delete_item",
    }
