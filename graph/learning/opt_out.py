"""A project's opt-out from sharing structure: its runs then affect only patterns that are private to it."""

from wellworn.core.namespace import project_of
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.unit_of_work import Write


def private_project(write: Write, namespace: str) -> str | None:
    """The namespace's project if it has opted out of sharing structure, else None."""
    project = project_of(namespace)
    return None if write.policy(project).share_structure else project


def update_ownership(write: Write, pattern: PatternTemplate) -> bool:
    """Update which project, if any, the pattern is private to. Return whether it must be rebuilt.

    It stays shared across the tenant while any project that has not opted out has evidence for it.
    """
    projects = pattern.projects
    if not projects:
        return False
    muted, only = [project for project in projects if private_project(write, project)], None
    if muted == projects:
        only = pattern.only if pattern.only in muted else muted[0]
        muted.remove(only)
    if only != pattern.only:
        pattern.only, write.revokes = only, True
    if muted == pattern.muted:
        return False
    pattern.muted, pattern.pruned_constraints, write.revokes = muted, None, True
    return True
