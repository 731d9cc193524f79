"""A real model at temperature 0.7: unchanged runs must pass, and a damaged prompt must not.

python -m benchmarks.verdict.real_model http://127.0.0.1:8080/v1 [--model NAME]

The damage drops `{{ context }}` from the prompt, so the `lookup` cases break and no other does.
The cases are model-written.
"""

import argparse
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.verdict.command import check, named, update, write_suite

UNCHANGED_RUNS = 5
PROMPT = "{{ context }}{{ input }}"
DAMAGED = "{{ input }}"

CAPITALS = {
    "France": "Paris",
    "Japan": "Tokyo",
    "Italy": "Rome",
    "Spain": "Madrid",
    "Germany": "Berlin",
    "Egypt": "Cairo",
    "Canada": "Ottawa",
    "Australia": "Canberra",
    "Norway": "Oslo",
    "Peru": "Lima",
    "Kenya": "Nairobi",
    "Turkey": "Ankara",
    "Morocco": "Rabat",
    "Vietnam": "Hanoi",
    "Nigeria": "Abuja",
}
HOMES = {
    "Ann": "Leeds",
    "Ben": "Porto",
    "Cara": "Lyon",
    "Dan": "Turin",
    "Eva": "Ghent",
    "Finn": "Cork",
    "Gus": "Tampa",
    "Hal": "Perth",
    "Ida": "Bergen",
    "Jo": "Osaka",
    "Kim": "Busan",
    "Leo": "Basel",
    "Mia": "Malaga",
    "Ned": "Dundee",
    "Pam": "Tulsa",
}
CASES = [
    {
        "id": f"capital-{country.lower()}",
        "category": "knowledge",
        "context": "",
        "input": f"Capital of {country}?",
        "expected": city,
    }
    for country, city in CAPITALS.items()
] + [
    {
        "id": f"home-{person.lower()}",
        "category": "lookup",
        "context": f"{person} lives in {city}. ",
        "input": f"Where does {person} live?",
        "expected": city,
    }
    for person, city in HOMES.items()
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url", help="the base URL of an OpenAI-compatible server")
    parser.add_argument("--model", default="local")
    args = parser.parse_args()
    params = {"temperature": 0.7, "max_tokens": 8}
    target = {"type": "openai", "base_url": args.url, "model": args.model, "params": params}

    def write(folder: Path, prompt: str) -> None:
        system = {"role": "system", "content": "Reply with the city's name only."}
        messages = [system, {"role": "user", "content": prompt}]
        config = {"prompt": messages, "target": target, "graders": [{"type": "contains"}]}
        write_suite(folder, config, CASES)

    def run(folder: Path, label: str) -> dict:
        report = check(folder)
        flaky, regressed = named(report, "flaky"), sorted(named(report, "regressed"))
        calls = report["usage"]["calls"]
        print(f"{label}: {report['verdict']}, {calls} calls, {len(flaky)} flaky", flush=True)
        for category in report["categories"]:
            print(f"  {category['name']}: {category['before']:.0%} to {category['after']:.0%}")
        print(f"  regressed: {', '.join(regressed) or 'none'}", flush=True)
        return report

    with TemporaryDirectory() as name:
        folder = Path(name)
        write(folder, PROMPT)
        update(folder)
        unchanged = [run(folder, f"unchanged {n + 1}") for n in range(UNCHANGED_RUNS)]
        write(folder, DAMAGED)
        damaged = run(folder, "damaged")

    if any(r["verdict"] != "pass" or r["usage"]["calls"] < len(CASES) for r in unchanged):
        sys.exit("An unchanged run was blocked, or made too few calls.")
    blamed = named(damaged, "regressed")
    if not blamed or not blamed <= {case["id"] for case in CASES if case["context"]}:
        sys.exit("The damaged prompt was not blocked on the cases that it breaks.")


if __name__ == "__main__":
    main()
