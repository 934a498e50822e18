"""Markdown tables, and the targets gathered along the way."""

targets = []


def table(title, header, rows):
    print(f"\n### {title}\n")
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(map(str, row)) + " |", flush=True)


def target(name, measured, most, digits=1):
    targets.append([name, f"{measured:.{digits}f}", most, "met" if measured <= most else "**missed**"])
