"""A script that draws figures: a JSON list of [Vega-Lite, format] comes in, and a line of base64 for each goes out.

vl-convert holds the GIL while it draws, for seconds, so in our own process it would leave Ctrl-C unanswered.
"""

import base64
import json
import sys

if __name__ == "__main__":
    import vl_convert

    DRAW = {
        "svg": lambda figure: vl_convert.vegalite_to_svg(figure).encode(),
        "png": lambda figure: vl_convert.vegalite_to_png(figure, ppi=300),
        "pdf": vl_convert.vegalite_to_pdf,
    }
    for figure, kind in json.load(sys.stdin.buffer):
        print(base64.b64encode(DRAW[kind](figure)).decode())
