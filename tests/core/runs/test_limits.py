"""Past a limit the refusal is clear, and needs little memory."""

import os
import subprocess
import sys
import zipfile

import numpy as np
import pytest
import xlsxwriter

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="caps memory as Linux does")

CAPPED = """
import resource, sys
import python_calamine, surrolab.cli.table
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, [used + 300 * 2**20] * 2)
sys.exit(surrolab.cli.main(["table", sys.argv[1]]))
"""


def huge(path):
    with path.open("wb") as file:
        file.truncate(2**30 + 1)


def far_cell(path):
    with xlsxwriter.Workbook(path) as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("XFD1048576", 2)


def inflating(path):
    with (
        zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("xl/sharedStrings.xml", "w") as part,
    ):
        for _ in range(65):
            part.write(bytes(2**24))


def promising(path):
    with path.open("wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**9, 50)}
        np.lib.format.write_array_header_1_0(file, header)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (huge, "limit of 1 GiB"),
        (lambda path: path.write_text("1\n" * 10_000_100), "rows, and the limit is 10,000,000"),
        (
            lambda path: path.write_text(("1," * 30_000 + "1\n") * 9),
            "columns, and the limit is 20,000",
        ),
        (lambda path: path.write_text("1," * 10_000_000), "too long for 20,000 columns"),
        (far_cell, "reaches the cell XFD1048576"),
        (inflating, "Unpacked, it passes the limit"),
        (promising, "cut short"),
    ],
)
def test_refusals(tmp_path, make, message):
    make(path := tmp_path / "table")
    command, one_thread = [sys.executable, "-c", CAPPED, path], {"OPENBLAS_NUM_THREADS": "1"}
    done = subprocess.run(
        command, env=os.environ | one_thread, capture_output=True, text=True, check=False
    )
    assert done.returncode == 2, done.stderr
    assert message in done.stderr
