import pytest

from tests.core.signature.samples import signature_for, signature_of
from wellworn.core.signature import exports
from wellworn.core.work import File


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("a.py", "import os\na, _b = c = 1, 2\nclass D:\n  e = 1\nif a:\n  def f(): g = 1", "D a c f"),
        ("a.py", "from .x import a\n__all__ = ['a']\n__all__ += ['_b']\ndef _b(): ...\nc = 1", "_b a"),
        ("a.py", "from .x import a as a, b\ntype C[T] = list[T]", "C a"),
        ("a.py", "try:\n  import yaml\nexcept ImportError:\n  yaml = None", ""),
        (
            "a.ts",
            "const a = 1, b = 2; export { a as c, b as default }; export type { T } from 't'",
            "T c default",
        ),
        ("a.ts", "export * as a from './a'; export type * from './b'", "* a"),
        ("a.ts", "export const { a, b: c } = d, [e] = f; export declare function g(): void", "a c e g"),
        ("a.ts", "export namespace A.B { export const c = 1 } declare global { var d: 1 }", "A"),
        ("a.mjs", "export default class { a() {} }", "default"),
        ("a.jsx", "const A = () => <p/>; export default A", "default"),
        ("a.js", "exports.a = 1; module.exports.b = () => {}; function c() { exports.d = 1 }", "a b"),
        ("a.cjs", "module.exports = function (a) {}", "default"),
        (
            "a.go",
            "package a\nconst (\n A = iota\n b\n)\nvar C, d int\nfunc E() {}\nfunc (x X) F() {}",
            "A C E",
        ),
        ("A.java", "public class A { public class B {} } record C(int d) {}", "A C"),
    ],
)
def test_a_file_s_exports(path, content, expected):
    assert exports(File(path=path, content=content)) == expected.split()


@pytest.mark.parametrize(
    ("sample", "expected"),
    [
        ("fastapi", ["GET /*", "DELETE /*/{}"]),
        ("flask", ["GET /api/*", "PUT /api/*/{}", "PATCH /api/*/{}"]),
        ("express", ["GET /*", "PUT /*/{}", "DELETE /*/{}"]),
        ("nest", ["GET /*/{}", "POST /*"]),
        ("next", ["GET /api/*/{}", "DELETE /api/*/{}"]),
        ("net/http", ["GET /*/{}", "ANY /health"]),
        ("gin", ["GET /api/v1/*", "PUT /api/v1/*/{}"]),
        ("spring", ["GET /api/*", "PUT /api/*/{}", "DELETE /api/*/{}"]),
        ("react", []),
    ],
)
def test_a_framework_s_routes(sample, expected):
    routes = {member for member in signature_for(sample).surface if member.startswith("route ")}
    assert routes == {f"route {route}" for route in expected}


@pytest.mark.parametrize(
    ("path", "content", "expected"),
    [
        ("urls.py", "urlpatterns = [path('a/<int:pk>/', view)]", ["ANY /a/{pk}"]),
        ("a.py", "def make():\n  @app.get(path='/a')\n  def f(): ...", ["GET /a"]),
        ("a.ts", "api.get(`/a/:n{[0-9]+}`, (c) => 1); api.post('/b', body)", ["GET /a/{n}"]),
        (
            "a.go",
            'func f() { r.Route("/a", func(r R) { r.Put("/b", h) }); r.Get("/c", h) }',
            ["PUT /a/b", "GET /c"],
        ),
        ("a.go", 'func f() { r.HandleFunc("/a", h).Methods("POST", http.MethodPut) }', ["POST /a", "PUT /a"]),
        ("A.java", '@Path("/a") class A { @GET @Path("{n}") void f() {} }', ["GET /a/{n}"]),
    ],
)
def test_other_ways_to_declare_a_route(path, content, expected):
    assert signature_of(path, content).files[0].routes == expected
