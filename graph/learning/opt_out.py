"""A project's opt-out: its runs shape only patterns that it keeps to itself."""

from wellworn.core.namespace import project_of
from wellworn.graph.nodes.patterns import PatternTemplate
from wellworn.graph.unit_of_work import Write


def private_project(write: Write, namespace: str) -> str | None:
    """The namespace's project, if that shares no structure."""
    project = project_of(namespace)
    return None if write.policy(project).share_structure else project


def update_ownership(write: Write, pattern: PatternTemplate) -> bool:
    """Decide whose pattern it is, and return whether it must be derived anew from other runs.

    It stays the tenant's while a project that shares has evidence for it.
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
