"""`@wellworn.reuse`."""

import inspect
from collections.abc import Callable, Collection, Coroutine, Mapping, Sequence
from functools import wraps
from typing import Any, ParamSpec, TypeVar, cast

from wellworn.clients import AsyncClient, Client
from wellworn.connection.transport import run_sync
from wellworn.core.budget import checked_budget
from wellworn.core.errors import BadInput
from wellworn.inputs import Json
from wellworn.recording.session import TIMEOUT_SECONDS, open_session
from wellworn.wrapping.decorated_call import DecoratedCall, ReuseOptions
from wellworn.wrapping.end_user import EndUser, UserOption
from wellworn.wrapping.verifier import Verifier, checked_same, is_async, name_of
from wellworn.wrapping.wrapped_function import WorkOptions, WrappedFunction

P = ParamSpec("P")
T = TypeVar("T")


def reuse(
    namespace: str,
    *,
    max_error: float | None = None,
    user: UserOption | None = None,
    same: Callable[[Any, Any], bool] | None = None,
    verify: Callable[..., Any] | None = None,
    conclusive: bool = False,
    attempts: int = 3,
    actor: str | None = None,
    evaluator: str | None = None,
    text: str | None = None,
    ignore: Collection[str] = (),
    version: str | None = None,
    dependencies: Sequence[str] = (),
    node_type: str | None = None,
    layer: str | None = None,
    conventions: Mapping[str, Json] | None = None,
    development: bool = False,
    pipeline_run: str | None = None,
    timeout: float = TIMEOUT_SECONDS,
    client: Client | AsyncClient | None = None,
) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Answer a function's calls from its earlier results where that is safe, and record every call.

    With `max_error` it takes over the calls that it can answer within that budget. With `conclusive` it returns
    drafts that pass `verify`. With neither, it only replays calls that were verified many times before.

    Parameters
    ----------
    namespace
        Where the work belongs, as `org/project`.
    max_error
        The largest share of replays that may differ from what the function would return, from 0 to 0.2.
    user
        The end user: a parameter's name, a ContextVar, or a function of any of the parameters.
        A function that looks up personal data must name it.
    same
        Says whether two results that differ are both right.
    conclusive
        States that whatever `verify` accepts is right, as with tests that cover the spec.
    verify
        Takes the result and any of the function's parameters. Returns True, or else False or a complaint.
    attempts
        How often the function may run before `Rejected` is raised.
    actor, evaluator
        The names under which results and verdicts are recorded. Default: the function's and the verifier's.
    text
        The parameter that holds the request in words. Default: one named `prompt`, `question` or the like.
    ignore
        Parameters, variables and attributes that have no bearing on the result, such as a model's client.
    version
        Stands for the function's code and globals, so that its evidence outlives an edit.
    dependencies
        What else the result rests on, each as `name@version`.
    timeout
        The seconds after which the function runs without Wellworn.
    """
    if not isinstance(namespace, str):
        raise BadInput('namespace: is needed, as in @wellworn.reuse("acme/shop")', field="namespace")
    if attempts < 1:
        raise BadInput("attempts: must be at least 1", field="attempts")
    if conclusive and not verify:
        raise BadInput("conclusive: is said of a verifier, so give `verify` too", field="conclusive")
    max_error, same = checked_budget(max_error), checked_same(same)
    work_options = WorkOptions(
        namespace, node_type, layer, text, conventions, _names(dependencies), _names(ignore), version
    )

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        wrapped, is_async_call = WrappedFunction(function, work_options), is_async(function)
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise BadInput(
                f"{wrapped.name} is a generator. Decorate a function that returns the whole result, "
                "or stream the model call through the server's gateway (docs/gateway.md)."
            )
        if verify and is_async(verify) and not is_async_call:
            raise BadInput(f"verify: is async, so {wrapped.name} must be async too", field="verify")
        names = _actor_and_evaluator(actor or wrapped.name, evaluator, verify)
        verifier = Verifier(verify, wrapped.signature) if verify else None
        end_user = None if user is None else EndUser(user, wrapped.signature)
        options = ReuseOptions(
            wrapped,
            verifier,
            *names,
            attempts,
            development,
            pipeline_run,
            is_async_call,
            conclusive,
            max_error,
            end_user,
            same,
        )
        topic = f"{wrapped.name} in {namespace}"

        def answer(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Coroutine[Any, Any, Any]:
            call = wrapped.signature.bind(*args, **kwargs)
            call.apply_defaults()
            session = open_session(client, topic, timeout, is_async_call=is_async_call)
            return DecoratedCall(options, session, call).answer(args, kwargs)

        async def awaited(*args: Any, **kwargs: Any) -> Any:
            return await answer(args, kwargs)

        def blocking(*args: Any, **kwargs: Any) -> Any:
            return run_sync(answer(args, kwargs))

        return cast(Callable[P, T], wraps(function, updated=())(awaited if is_async_call else blocking))

    return decorate


def _names(names: Collection[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _actor_and_evaluator(actor: str, evaluator: str | None, verify: object) -> tuple[str, str]:
    name = evaluator or name_of(verify)
    if name.strip().casefold() != actor.strip().casefold():
        return actor, name
    if evaluator:
        raise BadInput(
            "evaluator: must differ from the actor, whose verdict on itself counts for nothing",
            field="evaluator",
        )
    return actor, f"{name} (verifier)"
