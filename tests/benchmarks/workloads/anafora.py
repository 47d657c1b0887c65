"""Write a synthetic, THYME-like Anafora corpus for speed runs.

Usage: python THIS_FILE SIZE_DOCS OUTDIR [--chain N]

Makes OUTDIR/reference and OUTDIR/system. A reference document has 250 EVENTs,
30 TIMEX3s and 120 TLINKs (nested CONTAINS, and BEFORE chains) that never
contradict each other. The system side is a noisy copy, which may. With
--chain N a document is instead N events joined by one BEFORE chain.
The same arguments always give the same bytes. No real text is involved.
"""

import argparse
import random
from pathlib import Path

SEED = 20150604
EVENTS, TIMEXES, TLINKS = 250, 30, 120
# Repeats weight the draw.
CHOICES = {
    "EVENT": {
        "DocTimeRel": ["BEFORE"] * 4 + ["OVERLAP"] * 4 + ["AFTER", "BEFORE/OVERLAP"],
        "Type": ["N/A"] * 18 + ["ASPECTUAL", "EVIDENTIAL"],
        "Degree": ["N/A"] * 28 + ["MOST", "LITTLE"],
        "Polarity": ["POS"] * 5 + ["NEG"],
        "ContextualModality": ["ACTUAL"] * 12 + ["HYPOTHETICAL", "HEDGED", "GENERIC"],
        "ContextualAspect": ["N/A"] * 18 + ["NOVEL", "INTERMITTENT"],
        "Permanence": ["UNDETERMINED"] * 18 + ["FINITE", "PERMANENT"],
    },
    "TIMEX3": {
        "Class": ["DATE"] * 10 + ["DURATION", "DURATION", "PREPOSTEXP", "QUANTIFIER", "SET", "TIME"],
    },
}
LINK_TYPES = ["CONTAINS"] * 5 + ["BEFORE"] * 2 + ["OVERLAP", "BEGINS-ON", "ENDS-ON"]


def make_entities(rng, kinds):
    """Return {number: (type, spans, properties)}, laid out left to right."""
    entities, offset = {}, 0
    for number, kind in enumerate(kinds):
        spans = []
        for _ in range(2 if rng.random() < 0.02 else 1):
            start = offset + rng.randint(3, 30)
            offset = start + rng.randint(4, 12)
            spans.append((start, offset))
        properties = {name: rng.choice(values) for name, values in CHOICES[kind].items()}
        entities[number] = (kind, spans, properties)
    return entities


def make_links(rng, entities):
    """Return (source, type, target) links; each target is new, so they form a forest."""
    events = [n for n, entity in entities.items() if entity[0] == "EVENT"]
    times = [n for n, entity in entities.items() if entity[0] == "TIMEX3"]
    links, previous = [], None
    for time in times:
        if previous is not None and rng.random() < 0.6:
            links.append((previous, "BEFORE", time))
        previous = node = time
        for _ in range(rng.randint(4, 7)):
            event = events.pop(rng.randrange(min(4, len(events))))
            draw = rng.random()
            if node == time or draw < 0.3:
                links.append((time, "CONTAINS", event))
            elif draw < 0.6:
                links.append((node, "CONTAINS", event))
            elif draw < 0.88:
                links.append((node, "BEFORE", event))
            else:
                links.append((node, rng.choice(["OVERLAP", "BEGINS-ON", "ENDS-ON"]), event))
            node = event
    return links[:TLINKS]


def add_noise(rng, entities, links):
    """Drop, shift, relabel and invent annotations, as a middling system would."""
    noisy = {}
    for number, (kind, spans, properties) in entities.items():
        if rng.random() < 0.06:
            continue
        if rng.random() < 0.04:
            spans = [(start + 1, end) for start, end in spans]
        noisy[number] = (
            kind,
            spans,
            {
                name: rng.choice(CHOICES[kind][name]) if rng.random() < 0.15 else value
                for name, value in properties.items()
            },
        )
        if rng.random() < 0.05:
            end = spans[-1][1]
            noisy[len(entities) + number] = (kind, [(end + 1, end + 3)], properties)
    outgoing = {(source, kind): target for source, kind, target in links}
    guesses = []
    for source, kind, target in links:
        draw = rng.random()
        if draw < 0.1:
            continue
        if draw < 0.18:
            kind = rng.choice(LINK_TYPES)
        elif draw < 0.4:
            target = outgoing.get((target, kind), target)  # right only after closure
        guesses.append((source, kind, target))
    numbers = list(noisy)
    for _ in range(len(links) // 6):
        index = rng.randrange(len(numbers) - 3)
        guesses.append((numbers[index], rng.choice(LINK_TYPES), numbers[index + rng.randint(1, 3)]))
    return noisy, [link for link in guesses if link[0] in noisy and link[2] in noisy]


def make_document(rng, chain):
    """Return the reference and the system side, each as (entities, links)."""
    if chain:
        entities = make_entities(rng, ["EVENT"] * chain)
        links = [(n, "BEFORE", n + 1) for n in range(chain - 1)]
        # The system keeps the order, but every tenth link jumps over one event.
        jumps = [(n, "BEFORE", min(n + 1 + (n % 10 == 0), chain - 1)) for n in range(chain - 1)]
        return (entities, links), (entities, jumps)
    kinds = ["EVENT"] * EVENTS + ["TIMEX3"] * TIMEXES
    rng.shuffle(kinds)
    entities = make_entities(rng, kinds)
    links = make_links(rng, entities)
    return (entities, links), add_noise(rng, entities, links)


def write(root, name, annotator, entities, links):
    def element(tag, identifier, span, kind, parent, properties):
        return [
            f"\t<{tag}>",
            f"\t\t<id>{identifier}</id>",
            *span,
            f"\t\t<type>{kind}</type>",
            f"\t\t<parentsType>{parent}</parentsType>",
            "\t\t<properties>",
            *(f"\t\t\t<{key}>{value}</{key}>" for key, value in properties.items()),
            "\t\t</properties>",
            f"\t</{tag}>",
        ]

    def entity_id(number):
        return f"{number + 1}@e@{name}@{annotator}"

    lines = ['<?xml version="1.0" encoding="UTF-8"?>', "<data>", "<annotations>"]
    for number, (kind, spans, properties) in entities.items():
        span = ";".join(f"{start},{end}" for start, end in spans)
        lines += element(
            "entity", entity_id(number), [f"\t\t<span>{span}</span>"], kind, "TemporalEntities", properties
        )
    for number, (source, kind, target) in enumerate(links, 1):
        properties = {"Source": entity_id(source), "Type": kind, "Target": entity_id(target)}
        lines += element("relation", f"{number}@r@{name}@{annotator}", [], "TLINK", "TemporalRelations", properties)
    lines += ["</annotations>", "</data>", ""]
    folder = root / name
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{name}.Temporal-Relation.{annotator}.completed.xml"
    path.write_bytes("\n".join(lines).encode("utf-8"))


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("size_docs", type=int, metavar="SIZE_DOCS")
    parser.add_argument("outdir", type=Path, metavar="OUTDIR")
    parser.add_argument(
        "--chain", type=int, default=0, metavar="N", help="make each document one BEFORE chain of N events"
    )
    args = parser.parse_args()
    for index in range(1, args.size_docs + 1):
        name = f"SYN{index:05d}_clinic_001"
        reference, system = make_document(random.Random(SEED + index), args.chain)
        write(args.outdir / "reference", name, "gold", *reference)
        write(args.outdir / "system", name, "system", *system)


if __name__ == "__main__":
    main()
