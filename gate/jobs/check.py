"""`gate run`: is the suite worse than its baseline?"""

from gate.jobs.conclude import conclude
from gate.jobs.contest import Contest
from gate.jobs.reference import Reference
from gate.jobs.rounds import decide
from gate.results.report import Report
from gate.sampling.session import Sampling, Session
from gate.suite.load import Suite
from gate.suite.selection import EVERYTHING, Selection


def check(
    suite: Suite, reference: Reference, sampling: Sampling, selection: Selection = EVERYTHING
) -> Report:
    session = Session(suite, sampling)
    contest = Contest(session.caller(suite), reference, selection, fresh=sampling.fresh)
    session.run(lambda: decide(contest, session))
    return conclude(contest, session, "run")[0]
