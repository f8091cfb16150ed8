"""A library that is taught and asked as the graph does it: through forks, and rows that went through JSON."""

from itertools import count

from tests.support import reread
from wellworn.core.templates import Library, Rules, TrainingExample, WorkFacts
from wellworn.core.work import Run, Work


def work_of(**fields):
    return Work.parse({"namespace": "acme/shop", "nodeType": "task", **fields})


def run_of(*, output=None, files=(), taken=(), **work):
    return Run.parse(
        {"work": work_of(**work), "actor": "model", "output": output, "files": files, "steps": taken}
    )


class Pupil:
    def __init__(self, **rules):
        self.library, self.rules, self._ids = Library(), Rules(**rules), count()

    def _write(self, change):
        fork = self.library.fork()
        result = change(fork)
        for context in fork.contexts.values():
            self.library.put_context(reread(context))
        for template in fork.templates.values():
            self.library.put_template(reread(template))
        return result

    def learn(self, **run):
        return self._write(
            lambda fork: fork.learn(TrainingExample(run_of(**run), self.rules), f"t{next(self._ids)}")
        )

    def refute(self, **run):
        return self._write(lambda fork: fork.refute(TrainingExample(run_of(**run), self.rules)))

    def offers(self, **fields):
        return self.library.offers(WorkFacts(work_of(**fields), self.rules))

    def draft(self, **fields):
        return self.offers(**fields)[0].outcome

    def outputs(self, **fields):
        return [offer.outcome.output for offer in self.offers(**fields)]
