"""Redraw docs/audit.png: the first screen of the page, for scanpy's sample of blood cells.

Run `python -m scripts.readme_picture` in the clone. It needs Chromium.
"""

from pathlib import Path
from tempfile import TemporaryDirectory

import scanpy

from shadowcheck import compare
from shadowcheck.report.audit_page import audit_html
from tests.browser import open_page

PICTURE = Path(__file__).parent.parent / "docs" / "audit.png"

audits = compare(scanpy.datasets.pbmc68k_reduced(), ["X_umap"], labels="bulk_labels")
with TemporaryDirectory() as folder:
    path = Path(folder, "audit.html")
    path.write_text(audit_html(audits), encoding="utf-8")
    with open_page(path) as page:
        page.add_style_tag(content=".hint { display: none }")
        top = page.locator(".beside").bounding_box()
        page.screenshot(
            path=PICTURE, clip={"x": 20, "y": 0, "width": 1160, "height": top["y"] + top["height"] + 12}
        )
