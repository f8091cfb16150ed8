"""The effective policy of each namespace of a tenant."""

from collections.abc import Mapping

from wellworn.core.canonical import digest
from wellworn.core.policy import Policy, Settings, effective


class Policies:
    """The policy of every namespace of one tenant, under one set of settings."""

    def __init__(self, settings: Mapping[str, Settings]) -> None:
        self.settings = settings
        self.stamp = digest(settings)
        self.ignore_stamp = digest({name: own["ignore"] for name, own in settings.items() if "ignore" in own})
        self._effective: dict[str, Policy] = {}

    def of(self, namespace: str) -> Policy:
        while namespace and namespace not in self.settings:
            namespace = namespace.rpartition("/")[0]
        if namespace not in self._effective:
            self._effective[namespace] = effective(namespace, self.settings)
        return self._effective[namespace]

    def with_settings(self, namespace: str, own: Settings) -> "Policies":
        return Policies({**self.settings, namespace: own})

    def all(self) -> list[Policy]:
        return [self.of(namespace) for namespace in {"", *self.settings}]
