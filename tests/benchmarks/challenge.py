"""python -m tests.benchmarks.challenge"""

import hashlib
import random
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.benchmarks.harness import BIOTESTER, once, row
from tests.challenge.sites import Site, packed

if __name__ == "__main__":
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
            for member, file in [*zip(members, files, strict=True)] * 4:
                member.upload(file)
            site.release(*relations[:100_000])
            site.know(*relations)
            ours = once([BIOTESTER, "challenge", "update", "--force", "--data", site.data])
            assert len(site.leaderboard(relation="overall")["rows"]) == 100
            row("One update: a release of 110,000 relations, and 100 submissions of 100,000 rows", ours)
