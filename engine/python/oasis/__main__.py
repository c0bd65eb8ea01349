"""`python -m oasis fetch`, for those who have the package without the oasis command."""

import argparse
import sys

from . import OasisError, fetch

parser = argparse.ArgumentParser(
    "python -m oasis", description="Get the models and pack them.", allow_abbrev=False
)
parser.add_argument("command", choices=["fetch"])
parser.add_argument("models", nargs="*", default=[], metavar="MODEL", help="only these")
parser.add_argument("--model-dir", metavar="FOLDER", help="where the packed models go")
arguments = parser.parse_intermixed_args()
try:
    print(f"oasis: ready in {fetch(*arguments.models, path=arguments.model_dir)}", file=sys.stderr)
except OasisError as error:
    sys.exit(f"oasis: {error}")
