"""python -m tests.benchmarks.challenge"""

import hashlib
import random
import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.harness import BIOTESTER, once, row
from tests.challenge.sites import Site, Visitor, packed


def uploads_and_update():
    rng = random.Random(0)

    def triples(count):
        return [(f"s{rng.randrange(1000)}", f"p{rng.randrange(3)}", f"o{rng.randrange(2000)}") for _ in range(count)]

    files = [packed(*((*triple, round(rng.random(), 4)) for triple in triples(100_000))) for _ in range(20)]
    relations = [" ".join(triple) for triple in triples(110_000)]
    with tempfile.TemporaryDirectory() as folder:
        site = Site(Path(folder))
        site.define()
        with site.serving():
            members = [site.member_of(f"Team{number}") for number in range(20)]
            started = time.perf_counter()
            with ThreadPoolExecutor(20) as pool:
                pages = list(pool.map(lambda member, file: member.upload(file), members, files))
            seconds = time.perf_counter() - started
            kept = sum(
                m.get(f"{page.url.removeprefix(site.url)}download").content == file
                and hashlib.sha256(file).hexdigest() in page.text
                for m, page, file in zip(members, pages, files, strict=True)
            )
            print(f"| 20 uploads at once, of 100,000 rows each; {kept} kept whole | {seconds:.2f} s | | |")
            for member, file, number in ((*pair, n) for pair in zip(members, files, strict=True) for n in range(4)):
                member.upload(file + packed(("s", "p0", "o", number)))  # a repeat would not be stored
            site.release(*relations[:100_000])
            site.know(*relations)
            ours = once([BIOTESTER, "challenge", "update", "--force", "--data", site.data])
            assert len(site.leaderboard(relation="overall")["rows"]) == 100
            row("One update: a release of 110,000 relations, and 100 submissions of 100,000 rows", ours)


def views():
    paths = {
        "The leaderboard's page": "/challenges/c/leaderboard/",
        "Its last page": "/challenges/c/leaderboard/?page=20&release=6&relation=p1",
        "A page of its JSON": "/api/challenges/c/leaderboard?page=1",
        "All 4,000 rows of its JSON": "/api/challenges/c/leaderboard",
        "The challenge's page": "/challenges/c/",
    }
    with tempfile.TemporaryDirectory() as folder:
        site, fill = Site(Path(folder)), "from tests.challenge.scored import *\n"
        site.define()
        site.evaluate(f"{fill}add_submissions(1000)")
        with site.serving():
            visitor = Visitor(site.url)
            for more, rounds in ((12, 12), (108, 120)):
                site.evaluate(f"{fill}add_rounds({more})")
                for name, path in paths.items():
                    pages = [visitor.get(path) for _ in range(31)]
                    assert all(page.ok for page in pages)
                    median = statistics.median(page.elapsed.total_seconds() for page in pages)
                    print(f"| {name}, at 1,000 submissions and {rounds} rounds | {1000 * median:.0f} ms |")


if __name__ == "__main__":
    uploads_and_update()
    views()
