import pytest
import urllib3

from tests.sweep import operations, plain_values
from wellworn.api.app import app_for

OPERATIONS = [operation for operation in operations(depth=0) if operation.name != "whoami"]
NAMESPACED = {"namespace", "within", "work", "works", "runs"}
# These hold no data, or take another proof than a key.
PUBLIC = {"/", "/static/{name}", "/healthz", "/federation"}


def test_every_root_field_needs_a_role(api):
    judge, recorder = api.with_key(roles=["JUDGE"]), api.with_key(roles=["RECORD"])
    judge.home = recorder.home = api.org
    values = plain_values(judge, api.work())
    codes = {op.name: op.try_with(recorder if op.name == "judge" else judge, values) for op in OPERATIONS}
    assert codes == dict.fromkeys(codes, "FORBIDDEN")


def test_every_root_field_that_takes_a_namespace_holds_it_to_the_keys_subtree(api):
    admin = api.with_key("shop", ["ADMIN"])
    admin.home = api.namespace("shop")
    values = plain_values(admin, api.work("shopping"))
    values |= dict.fromkeys(["namespace", "within"], (api.namespace("shopping"),))
    codes = {op.name: op.try_with(admin, values) for op in OPERATIONS if op.field.args.keys() & NAMESPACED}
    assert codes == dict.fromkeys(codes, "FORBIDDEN")


@pytest.mark.parametrize(
    "headers", [{}, {"authorization": "Bearer ww_unknown"}, {"cookie": "key=test-admin-key"}]
)
def test_every_route_needs_a_key_and_no_cookie_is_one(url, store, headers):
    for route in app_for(store).routes:
        if route.path not in PUBLIC and hasattr(route, "methods"):
            method = "POST" if "POST" in (route.methods or ["POST"]) else "GET"
            answer = urllib3.request(
                method, url + route.path, headers=headers | {"origin": "https://other.example"}
            )
            assert answer.status == 401, route.path
            assert not {"access-control-allow-origin", "set-cookie"} & {
                name.lower() for name in answer.headers
            }
