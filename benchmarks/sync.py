"""`sync` against copying the tables out and loading the file, and against only reading them.

    python -m benchmarks.sync [--users 400000] [--runs 5] [--shapes plain mastodon] [--stores snapshot neo4j]

Each time is that of a whole process, and for a later sync the median of the runs, which take turns. Every later sync
finds 500 new follows and 500 gone, and has to report exactly those.
"""

import argparse
import json
import shutil
import sys
import tomllib
from pathlib import Path
from statistics import median

from benchmarks import textbook
from benchmarks.graphs import UNTUNED_SEED, synthetic
from benchmarks.measure import FOFGRAPH, print_table, run_process
from benchmarks.postgres import running_postgres
from fofgraph.readers.databases.queries import preset_queries

PLAIN = "CREATE TABLE follows (account_id bigint, target_account_id bigint); \\copy follows FROM '{path}'"

# Ids and times as Mastodon has them. Of 100 accounts 50 are remote, 10 hidden, 5 private, and 10 block someone.
MASTODON = """
{schema}
CREATE TEMP TABLE pairs (a bigint, b bigint);
\\copy pairs FROM '{path}'
CREATE FUNCTION flake(n bigint) RETURNS bigint IMMUTABLE RETURN 109000000000000000 + n * 9876543211;
INSERT INTO follows (account_id, target_account_id, created_at)
  SELECT flake(a), flake(b), timestamp '2023-01-01' + (a * 7919 + b) % 100000000 * interval '1s' FROM pairs;
CREATE TEMP TABLE people AS SELECT n FROM generate_series(0, (SELECT max(greatest(a, b)) FROM pairs)) n;
INSERT INTO accounts (id, username, domain, discoverable, hide_collections)
  SELECT flake(n), 'user' || n, CASE n % 2 WHEN 0 THEN n % 1000 || '.example' END, n % 10 <> 3, n % 20 = 7
  FROM people;
INSERT INTO account_stats SELECT flake(n), 1, timestamp '2026-01-01' + n * interval '1 minute' FROM people;
INSERT INTO blocks (account_id, target_account_id) SELECT flake(n), flake(n / 2) FROM people WHERE n % 10 = 1;
INSERT INTO mutes (account_id, target_account_id) SELECT flake(n), flake(n / 3) FROM people WHERE n % 10 = 2;
INSERT INTO account_domain_blocks (account_id, domain) SELECT flake(n), '2.example' FROM people WHERE n % 100 = 5;
"""

# Turns 500 follows, from all over the table, towards an account that is new, and so has the highest id.
CHANGE = """
UPDATE follows SET target_account_id = {id} WHERE ctid = ANY (ARRAY (
  SELECT ctid FROM (
    SELECT DISTINCT ON (account_id) ctid FROM follows TABLESAMPLE BERNOULLI ({percent}) REPEATABLE ({account})
    WHERE account_id <> target_account_id
  ) sample ORDER BY md5(ctid::text) LIMIT 500))
"""

# The quickest known way to read the tables, which keeps nothing.
READ = """
import sys
import adbc_driver_manager as adbc, adbc_driver_postgresql, pyarrow
with adbc_driver_postgresql.connect(sys.argv[1]) as database, adbc.AdbcConnection(database) as connection:
    for query in sys.argv[2:]:
        with adbc.AdbcStatement(connection) as statement:
            statement.set_sql_query(query)
            for batch in pyarrow.RecordBatchReader.from_stream(statement.execute_query()[0]):
                pass
"""


class Source:
    """A filled database, and the commands that read it."""

    def __init__(self, server, shape, users, folder):
        self.server, self.users, self.folder, self.changes = server, users, folder, 0
        self.shape = shape
        schema = (Path(__file__).parents[1] / "tests" / "sync" / "mastodon.sql").read_text()
        filling = MASTODON if shape == "mastodon" else PLAIN
        server.psql("DROP SCHEMA public CASCADE; CREATE SCHEMA public")
        server.psql(filling.format(schema=schema, path=synthetic(users, UNTUNED_SEED)))
        server.psql("VACUUM ANALYZE; CHECKPOINT")
        text = preset_queries(shape) if shape == "mastodon" else "follow = 'SELECT * FROM follows'"
        (folder / "queries.toml").write_text(text)
        self.queries = tomllib.loads(text)

    def run(self, *command, home=""):
        return run_process(*command, env=self.server.env | {"FOFGRAPH_HOME": str(home)})

    def copy(self, kind):
        query = " ".join(self.queries[kind].split())
        return self.run("psql", "-Xc", f"\\copy ({query}) TO '{self.folder / kind}.csv' CSV HEADER").seconds

    def load(self, home, *options):
        return self.run(FOFGRAPH, "load", self.folder / "follow.csv", *options, home=home).seconds

    def read(self):
        return self.run(sys.executable, "-c", READ, self.server.url, *self.queries.values()).seconds

    def sync(self, home):
        queries = self.folder / "queries.toml"
        return self.run(
            FOFGRAPH, "sync", self.server.url, "--queries", queries, "--format", "json", home=home
        )

    def change(self):
        self.changes += 1
        account = self.users + self.changes
        new_id = f"flake({account})" if self.shape == "mastodon" else account
        self.server.psql(CHANGE.format(account=account, id=new_id, percent=10_000 / self.users))


def first_sync(source, home):
    shutil.rmtree(home, ignore_errors=True)
    theirs = source.copy("follow") + source.load(home)
    shutil.rmtree(home)
    return source.sync(home), theirs


def later_sync(source, home):
    source.change()
    ours = source.sync(home)
    report = json.loads(ours.stdout)
    assert (report["added"], report["removed"]) == ({"follow": 500, "user": 1}, {"follow": 500}), report
    return ours, source.read(), sum(map(source.copy, source.queries))


def compared(what, rounds, peers):
    ours, *theirs = zip(*rounds, strict=True)
    seconds, megabytes = median(run.seconds for run in ours), max(run.megabytes for run in ours)
    for peer, times in zip(peers, map(median, theirs), strict=True):
        yield what, f"{seconds:.2f}", f"{megabytes:.0f}", peer, f"{times:.2f}", f"{seconds / times:.2f}x"


def rows(server, shape, options):
    with textbook.scratch_home() as (home, _):
        source = Source(server, shape, options.users, home)
        rounds = [first_sync(source, home / "snapshot") for _ in range(options.first_runs)]
        yield from compared(f"{shape}, first sync", rounds, ["`\\copy` and `load`"])
        for store in options.stores:
            with textbook.scratch_home() as (neo4j_home, _):
                place = home / "snapshot"
                if store == "neo4j":
                    source.run(FOFGRAPH, "export", "-o", home / "all.parquet", home=place)
                    source.run(FOFGRAPH, "load", home / "all.parquet", "--neo4j", home=(place := neo4j_home))
                    source.change()
                    source.sync(place)  # the server's first write is slow
                rounds = [later_sync(source, place) for _ in range(options.runs)]
            yield from compared(f"{shape}, 1,000 changes, {store}", rounds, ["ADBC alone", "`\\copy`"])


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("--users", type=int, default=400_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--first-runs", type=int, default=1, help="of the first sync")
    parser.add_argument("--shapes", nargs="+", default=["plain", "mastodon"])
    parser.add_argument("--stores", nargs="+", default=["snapshot", "neo4j"])
    options = parser.parse_args()
    with running_postgres(shared_buffers="1GB", fsync="off", max_wal_size="4GB", autovacuum="off") as server:
        measured = (row for shape in options.shapes for row in rows(server, shape, options))
        print_table(("what", "ours, s", "MB", "against", "its time, s", "ratio"), measured)
