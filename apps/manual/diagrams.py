"""Writes the manual's diagrams, in docs/images. Each is a row of steps, coloured by where the step runs."""

from pathlib import Path

FOLDER = Path(__file__).resolve().parents[2] / "docs" / "images"
WIDTH, GAP, HEIGHT = 132, 22, 92
COLOURS = {"CPU": "#eceff1", "GPU": "#d6e9fb", "CUDA or fallback": "#dcf2d9", "your code": "#fdeccf"}

# Each step is where it runs, its title, and two lines about it.
DIAGRAMS = {
    "detector": [
        ("GPU", "Pyramid", "every scale,", "in one atlas"),
        ("GPU", "Gradients", "strength and", "direction of edges"),
        ("GPU", "HOG features", "a histogram", "for each cell"),
        ("GPU", "Linear SVM", "a score for", "each window"),
        ("GPU", "Peaks", "a short list of", "the best windows"),
        ("CPU", "NMS", "drops boxes", "that overlap"),
    ],
    "faces": [
        ("GPU", "Pyramid", "every scale,", "in one atlas"),
        ("CUDA or fallback", "Network", "each layer, once", "over the atlas"),
        ("CUDA or fallback", "Candidates", "a short list, with", "box and pose"),
        ("CPU", "Grouping", "averages windows", "on the same face"),
        ("CPU", "NMS", "drops faces", "that overlap"),
    ],
    "limbs": [
        ("GPU", "FFT", "of the image", "and its margin"),
        ("GPU", "Multiply", "by each edge", "mask's spectrum"),
        ("GPU", "Inverse FFT", "edge strength", "at each angle"),
        ("GPU", "Pair edges", "the weaker side", "is the score"),
        ("GPU", "Peaks", "a short list", "of the best"),
        ("CPU", "NMS", "drops near", "copies"),
    ],
    "keypoint-tracker": [
        ("GPU", "Keypoints", "blobs, with scale", "and direction"),
        ("CPU", "Follow", "aligns patches of", "the first view"),
        ("CUDA or fallback", "Classify", "recognises the", "object's keypoints"),
        ("CPU", "RANSAC", "a homography", "from the matches"),
        ("CUDA or fallback", "Learn", "online boosting on", "verified matches"),
    ],
    "correlation-tracker": [
        ("GPU", "Crop", "around the", "expected place"),
        ("GPU", "Features", "gradients and", "colour in each cell"),
        ("GPU", "Correlate", "with the filter,", "by FFT"),
        ("GPU", "Peak and size", "the best place,", "width and height"),
        ("GPU", "Learn", "updates the filter,", "if confident"),
    ],
    "scenes": [
        ("CPU", "Resize", "grey,", "256x256"),
        ("GPU", "Gradients", "in 32", "directions"),
        ("CUDA or fallback", "Descriptors", "1,245 patches", "at five scales"),
        ("CUDA or fallback", "Visual words", "the nearest word", "for each patch"),
        ("CPU", "Linear SVM", "a score for", "each category"),
    ],
    "gl-program": [
        ("your code", "Render", "your scene into", "a GL texture"),
        ("GPU", "Detect", "reads that texture", "where it is"),
        ("GPU", "Your passes", "blur, mask or", "draw the boxes"),
        ("your code", "Present", "your GL state is", "as you left it"),
    ],
}


def diagram(steps: list[tuple[str, str, str, str]]) -> str:
    width = len(steps) * (WIDTH + GAP) - GAP + 16
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{HEIGHT + 16}" font-family="sans-serif"'
        ' font-size="12" text-anchor="middle" fill="#222">',
        '<rect width="100%" height="100%" fill="#fff"/>',
    ]
    for number, (place, title, first, second) in enumerate(steps):
        middle = WIDTH // 2
        lines += [
            f'<g transform="translate({8 + number * (WIDTH + GAP)} 8)">',
            f'<rect width="{WIDTH}" height="{HEIGHT}" rx="8" fill="{COLOURS[place]}" stroke="#78909c"/>',
            f'<text x="{middle}" y="22" font-size="14" font-weight="bold">{title}</text>',
            f'<text x="{middle}" y="42">{first}</text><text x="{middle}" y="57">{second}</text>',
            f'<text x="{middle}" y="80" font-style="italic" fill="#546e7a">{place}</text>',
            f'<path d="M-16 {HEIGHT // 2 - 7}l11 7-11 7z" fill="#546e7a"/></g>' if number else "</g>",
        ]
    return "\n".join([*lines, "</svg>\n"])


if __name__ == "__main__":
    for name, steps in DIAGRAMS.items():
        (FOLDER / f"{name}.svg").write_text(diagram(steps))
