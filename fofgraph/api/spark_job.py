"""On the driver: judges what the census found, by the readers' rules, and plans the job from it."""

import re
from collections.abc import Callable, Set
from dataclasses import replace
from functools import partial

from pyspark.sql import DataFrame

from fofgraph.api.spark_input import renamed
from fofgraph.base.progress import Progress
from fofgraph.base.text import cited, counted, printable
from fofgraph.engines.spark.census import Census, Report
from fofgraph.engines.spark.cluster import Resources, resources_of
from fofgraph.engines.spark.inputs import Table, profiles_for
from fofgraph.engines.spark.job import Job
from fofgraph.engines.spark.plan import MOST_SLICES, Plan, Totals, plan_for
from fofgraph.engines.spark.suggest import suggest_all, take_census
from fofgraph.errors import InputError, Option, UnknownUserError, UsageError
from fofgraph.graph.graph import Settings
from fofgraph.graph.ids import MAX_USERS, normal_id
from fofgraph.graph.ranking import Ranking
from fofgraph.graph.values import GROUP, NAME
from fofgraph.readers.distributed import Layout, bad_row, check_case, check_numbers, check_totals, conclude
from fofgraph.readers.options import Case, Reading
from fofgraph.recommender.request import check_columns

type TakeCensus = Callable[[bool, Set[str]], Census]  # given whether to fold case, and the ids to look for


def suggestions(
    follows: Table, layout: Layout, reading: Reading, ranking: Ranking, memory: int | None, progress: Progress
) -> DataFrame:
    resources = resources_of(follows.rows.sparkSession.sparkContext, memory)
    with progress.step("Checking the rows"):
        tables = [follows] if reading.users is None else [follows, profiles_for(follows, reading)]
        job, erased = prepared(
            partial(take_census, tables, resources), layout, reading, ranking, resources, progress
        )
    return suggest_all(tables, resources, job, erased)


def prepared(
    take: TakeCensus,
    layout: Layout,
    reading: Reading,
    ranking: Ranking,
    resources: Resources,
    progress: Progress,
) -> tuple[Job, Set[str]]:
    """The job, and the erasures."""
    excluded = set(map(normal_id, ranking.filters.exclude))
    census = take(reading.case == "fold", excluded)
    _check_rows(report := census.report, layout, reading, progress)
    undirected, case = conclude(layout, report.counts, reading)
    # An export has said only now that it folds case, and that moves any id with a capital to another cell.
    if case == "fold" and not reading.case and any(user != user.lower() for user in census.suspects):
        census = take(True, excluded)
    _check_ids(census, layout, reading, case)

    filters, spelled = ranking.filters, str.lower if case == "fold" else str
    check_columns([*(rule.column for rule in filters.where), *filters.same], report.columns)
    if unknown := sorted(set(map(spelled, excluded)) - set(map(spelled, census.suspects))):
        raise UnknownUserError(
            t"There is no user {cited(unknown[0])}; on Spark, {Option('exclude')} takes exact ids.",
            user=unknown[0],
        )
    ranking = replace(ranking, filters=filters._replace(exclude=tuple(map(spelled, excluded))))
    plan = _plan(census.totals.both_ways() if undirected else census.totals, ranking, resources, progress)
    compared = {*filters.same, *([GROUP] if report.rows["avoid"] else [])}
    shown = (NAME,) if NAME in report.columns else ()
    return Job(
        plan, ranking, Settings(undirected, case == "fold"), tuple(sorted(compared)), shown
    ), report.erased


def _check_rows(report: Report, layout: Layout, reading: Reading, progress: Progress) -> None:
    if report.refusals:
        file, error = min(report.refusals, key=lambda refusal: refusal[0])
        raise (
            renamed(error, rf"\A{re.escape(layout.request.name)}", printable(file)) if layout.files else error
        )
    for fault, place in report.faults:
        if not (reading.skip_bad_rows and report.rows.total()):
            raise bad_row(printable(f"The {place}"), fault)
        progress.note(
            printable(f"Skipped {counted(report.bad_rows, 'bad row')}, such as the {place}: {fault}.")
        )
    if report.counts["rows", "left out"] and not report.rows["follow"] and not layout.is_export:
        rules = Option("keep", list(reading.keep or ()))
        raise InputError(
            t"No row of {layout.request.name} satisfies {rules}; check the rule.", code="no_rows"
        )


def _check_ids(census: Census, layout: Layout, reading: Reading, case: Case | None) -> None:
    report, users = census.report, int(census.totals.users.sum())
    if case is None:
        check_case(census.suspects)
    if case != "keep" and not layout.is_export:
        check_numbers(census.suspects)
    if layout.text and not layout.is_export:
        bare = not (layout.names or layout.text.lists or reading.skip_lines) and reading.header is None
        first = report.first_pairs[0][1:] if bare and report.first_pairs else None
        check_totals(first, report.total_rows, users, report.rows["follow"])
    if users > MAX_USERS:
        raise InputError(
            f"The input has {users:,} users, and the limit is {MAX_USERS:,}; rank a part of it.",
            code="too_many_users",
        )


def _plan(totals: Totals, ranking: Ranking, resources: Resources, progress: Progress) -> Plan:
    plan, option = plan_for(totals, ranking, *resources), Option("task_memory")
    if len(plan.slices) > MOST_SLICES:
        raise UsageError(
            t"With {_size(resources.memory)} for a task, the graph would be copied to {len(plan.slices):,} slices, "
            t"and the limit is {MOST_SLICES:,}; raise {option}, or the executors' memory.",
            code="too_many_slices",
            slices=len(plan.slices),
        )
    if (needed := max(plan.buckets.heaviest, plan.slices.heaviest)) > resources.memory:
        progress.advise(
            t"One account's follows or followers are never split, so a task will hold up to {_size(needed)}, "
            t"which is over {option} ({_size(resources.memory)})."
        )
    return plan


def _size(size: int) -> str:
    power = min((len(str(size)) - 1) // 3, 4)
    return f"{size / 1000**power:.3g}{' KMGT'[power].strip()}B"
