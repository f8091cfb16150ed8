from pathlib import Path, PurePosixPath
from random import Random

import pytest

from wellworn import Client, Work
from wellworn.cli.learn.families import find_families
from wellworn.cli.learn.files import MAX_BYTES, SourceFile, SourceTree

ENTITIES = ("Invoice", "Customer", "Order")


def code(entity, method="get"):
    return f"class {entity}Service:\n    def {method}(self, {entity.lower()}_id: str) -> dict:\n        return {{}}\n"


def write(root, path, content, encoding="utf-8"):
    (root / path).parent.mkdir(parents=True, exist_ok=True)
    (root / path).write_text(content, encoding)


def write_services(root, method="get", entities=ENTITIES):
    for entity in entities:
        write(root, f"app/{entity.lower()}/service.py", code(entity, method))


@pytest.fixture
def repository(tmp_path):
    write_services(tmp_path / "shop")
    return tmp_path / "shop"


@pytest.fixture
def learn(wellworn, api, repository):
    return lambda *options, folder=repository: wellworn(
        "learn", folder, "--namespace", api.namespace("shop"), *options
    )


@pytest.fixture
def match(api):
    def decision(entity="Refund"):
        work = Work(
            api.namespace("shop"), "service.py", input={"entity": entity}, conventions={"language": "python"}
        )
        return Client(api.url, api.key).match(work)

    return decision


def stored(api):
    query = "query($n: String!) { impls(namespace: $n) { edges { node { key accepted verdicts { at } } } } }"
    return [edge["node"] for edge in api(query, n=api.org)["edges"]]


def test_a_production_match_for_a_new_entity_gets_a_scaffold_and_a_seed(learn, match, wellworn, api):
    paths = sorted(f"app/{entity.lower()}/service.py" for entity in ENTITIES)
    assert learn("--json").json == [
        {"nodeType": "service.py", "conventions": {"language": "python"}, "paths": paths}
    ]
    decision = match()
    assert [(file.path, file.content) for file in decision.scaffold.files] == [
        ("app/refund/service.py", code("Refund"))
    ]
    assert "class RefundService" in decision.pattern_seed.outline
    work = [
        "--namespace",
        api.namespace("shop"),
        "--node-type",
        "service.py",
        "--input",
        '{"entity": "Refund"}',
    ]
    shown = wellworn("match", *work).out
    assert "Scaffold, from" in shown and "app/refund/service.py" in shown and "Seed pat_" in shown
    followed = next(word for word in shown.split() if word.startswith("--followed="))
    assert wellworn("record", *work, "--actor", "model", "--output", "x", followed).code == 0


def test_a_dry_run_and_a_second_run_change_nothing(learn, api, repository):
    assert "3 new or changed" in learn("--dry-run").out and stored(api) == []
    learn()
    before = stored(api)
    assert "0 new or changed, 3 unchanged, 0 withdrawn" in learn().out
    assert "3 unchanged" in learn(folder=repository.rename(repository.with_name("moved"))).out
    assert stored(api) == before and len(before) == 3


def test_a_dry_run_needs_no_server(learn, tmp_path):
    ran = learn("--dry-run", "--home", tmp_path)
    assert (ran.code, "service.py" in ran.out, "counted as new" in ran.err) == (0, True, True)


def test_only_the_current_version_is_offered_after_edits_and_reverts(learn, match, repository):
    for method in ("get", "fetch", "get", "fetch", "load"):
        write_services(repository, method)
        assert "3 new or changed" in learn().out
        for entity in ("Refund", "Invoice"):
            decision = match(entity)
            offers = filter(None, [decision.scaffold, decision.replay, *decision.drafts])
            assert {offer.files[0].content for offer in offers} == {code(entity, method)}
            assert f"{method}(" in decision.pattern_seed.outline


def test_a_deleted_file_is_withdrawn_and_the_rest_of_its_family_stays(learn, match, repository):
    write_services(repository, "fetch", ["Order"])
    learn()
    for entity in ("invoice", "customer"):
        (repository / "app" / entity / "service.py").unlink()
    assert "0 new or changed, 1 unchanged, 2 withdrawn" in learn().out
    assert match("Invoice").scaffold.files[0].content == code("Invoice", "fetch")
    (repository / "app/order/service.py").unlink()
    learn()
    assert (match().scaffold, match().drafts) == (None, [])


def test_learning_another_folder_withdraws_nothing(learn, tmp_path):
    learn()
    write_services(tmp_path / "blog", entities=["Post", "Tag", "Author"])
    assert "3 new or changed, 0 unchanged, 0 withdrawn" in learn(folder=tmp_path / "blog").out


def test_an_unreadable_file_is_named_and_skipped_and_keeps_its_learned_version(learn, api, repository):
    learn()
    write(repository, "app/order/service.py", "# é\n" + code("Order"), "cp1252")
    write(repository, "app/broken/service.py", "class (((:\n  def )\n")
    write(repository, "app/large/service.py", "x = 1\n" * MAX_BYTES)
    ran = learn()
    assert ran.code == 0 and [run["accepted"] for run in stored(api)] == [True] * 3
    for name, reason in [("order", "not utf-8"), ("broken", "syntax error"), ("large", "larger than")]:
        assert f"Skipped app/{name}/service.py: {reason}" in ran.err


def test_ignored_vendored_and_linked_files_are_not_read(tmp_path):
    root = tmp_path / "root"
    own = ["a.py", "gen/keep.py", "app/build/service.py", "app/local.py"]
    others = [
        "gen/x.py",
        "local.py",
        "app/b_pb2.py",
        "vendor/x.go",
        "web/node_modules/x/i.js",
        "dist/a.js",
        "env/a.py",
    ]
    for path in [
        *own,
        *others,
        ".hidden/a.py",
        "a.min.js",
        "package.json",
        "env/pyvenv.cfg",
        "../outside/a.py",
    ]:
        write(root, path, "x = 1\n")
    write(root, ".gitignore", "gen/*\r\n!keep.py\r\n/local.py\r\n", "utf-8-sig")
    write(root, "app/.gitignore", "*_pb2.py\n")
    write(tmp_path, "outside/rules", "*.py\n")
    (root / "app/build/.gitignore").symlink_to(tmp_path / "outside/rules")
    (root / "linked").symlink_to(tmp_path / "outside")
    (root / "linked.py").symlink_to(tmp_path / "outside/a.py")
    assert sorted(str(file.path) for file in SourceTree(root, "utf-8", pytest.fail)) == sorted(own)


@pytest.mark.parametrize(
    ("path", "content", "node_type"),
    [
        ("app/{snake}s/service.py", "class {Name}Service: ...", "service.py"),
        ("{snake}/api/views.py", "def list_{snake}s(): ...", "api_view.py"),
        ("{snake}/config_flow.py", "class {Name}ConfigFlow(ConfigFlow): step = user", "config_flow.py"),
        ("models/{snake}.py", "class {Name}: ...", "model.py"),
        ("engines/{snake}.py", "class {Name}Engine: {other}", "engine.py"),
        ("tests/test_{snake}_service.py", "def test_{snake}(): ...", "service_test.py"),
        ("src/{kebab}/{kebab}.controller.ts", "export class {Name}Controller {{}}", "controller.ts"),
        ("components/{Name}/index.tsx", "export const {Name} = () => null", "component.tsx"),
        ("resource_{snake}.go", "func resource{Name}() {{}}", "resource.go"),
        ("resource_cloud_{snake}.go", "func resourceCloud{Name}() {{}}", "resource.go"),
        ("web/{Name}Controller.java", "public class {Name}Controller {{}}", "controller.java"),
    ],
)
def test_families_and_entities_are_read_from_paths_and_declarations(path, content, node_type):
    spellings = [
        {"Name": name, "snake": snake, "kebab": snake.replace("_", "-"), "other": other}
        for name, snake, other in [
            ("Invoice", "invoice", "red = green(blue, cyan, pink)"),
            ("LineItem", "line_item", "one = two(three, four, five)"),
            ("VPNRoute", "vpn_route", "cat = dog(fox, owl, elk)"),
        ]
    ]
    files = [SourceFile(PurePosixPath(path.format(**each)), content.format(**each)) for each in spellings]
    files.append(SourceFile(PurePosixPath("settings/config_file.py"), "PATH = 'a'"))
    files.append(SourceFile(PurePosixPath("settings/config_keys.py"), "KEYS = []"))
    found = find_families(files, {})
    assert list(found) == [node_type]
    assert [member.entity.lower() for member in found[node_type]] == ["invoice", "lineitem", "vpnroute"]


def sources(paths, content):
    return [SourceFile(path, content(path)) for path in map(PurePosixPath, paths)]


def node_types(files, learned):
    return {
        str(each.file.path): name for name, family in find_families(files, learned).items() for each in family
    }


def test_a_features_folder_is_not_taken_for_a_family():
    paths = [f"weather/{name}.py" for name in ("camera", "light", "switch")]
    assert (
        node_types(sources(paths, lambda path: f"class Weather{path.stem.title()}Entity(Entity): ..."), {})
        == {}
    )


def test_files_that_fit_several_families_stay_where_they_were_learned():
    random = Random(0)
    parts = ["list", "grid", "show", "edit", "panel", "view", "button"]
    for _ in range(40):
        paths = sorted(
            {f"{random.choice(parts[:4])}/{'_'.join(random.sample(parts, 2))}.py" for _ in range(30)}
        )
        files = sources(paths, lambda _: " ".join(random.sample(parts, 3)))
        learned = node_types(files[:20], {})
        assert node_types(files[:20], learned) == learned
        later = node_types(files[5:], learned)
        assert {path: later[path] for path in learned if path in paths[5:]}.items() <= learned.items()
        assert node_types(files[5:], later) == later


def test_a_bad_argument_or_key_is_named_and_import_points_to_learn(learn, wellworn, api, repository):
    for code, words, ran in [
        (2, "no such folder", learn(folder=Path("absent"))),
        (2, "--encoding", learn("--encoding", "nonsense")),
        (2, "must name a project", wellworn("learn", repository, "--namespace", "acme")),
        (3, "judge role", learn("--api-key", api.with_key("shop", ["READ", "RECORD"]).key)),
        (2, f"wellworn learn {repository}", wellworn("import", repository)),
    ]:
        assert (ran.code, words in ran.err) == (code, True), ran.err
