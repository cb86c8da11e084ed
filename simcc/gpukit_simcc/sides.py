"""nvcc compiles a file twice, with __CUDA_ARCH__ and without. simcc compiles it once, so a function whose body differs
between the two gets both, and chooses by where it is called. All else is as the device sees it."""

from collections import Counter

from gpukit_simcc.tokens import Source

ENDS_OF_SIGNATURES = {")", "const", "noexcept", "override", "}"}


def join_sides(device: Source, host: Source) -> None:
    of_host = function_bodies(host)
    for place, (opening, closing) in function_bodies(device).items():
        first, last = of_host.get(place, (0, 0))
        if first < last and device.words[opening:closing] != host.words[first:last]:
            body = host.marker_at(first) + host.result(first, last) + "}" + device.marker_at(opening)
            device.replace(opening, f"{{ if (!::gpukit::simcc::is_in_kernel()) {body} else {{")
            device.replace(closing, "}}")


def function_bodies(source: Source) -> dict[tuple[str, int, int], tuple[int, int]]:
    """The braces of each outermost function, by its file, its line and its number among those of that line."""
    bodies = {}
    on_line: Counter[tuple[str, int]] = Counter()
    closing = -1
    for opening in source.find("{"):
        if opening > closing and not source.is_in_system_header(opening) and follows_signature(source, opening):
            closing = source.partner(opening)
            place = source.place(opening)
            bodies[(*place, on_line[place])] = (opening, closing)
            on_line[place] += 1
    return bodies


def follows_signature(source: Source, opening: int) -> bool:
    return (
        source[opening - 1] in ENDS_OF_SIGNATURES or "->" in source.words[source.start_of_statement(opening) : opening]
    )
