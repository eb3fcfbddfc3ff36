"""The formats in which a report can be written. A new one is an entry here, and its writer in `render/report.py`."""

from typing import NamedTuple


class ReportFormat(NamedTuple):
    """`file` lies in the run's folder, and `latest`, if any, names its copy at the top of the output folder."""

    label: str
    file: str
    latest: str = ""
    by_default: bool = False


REPORT_FORMATS = {
    "html": ReportFormat("HTML", "report.html", "latest.html", by_default=True),
    "pdf": ReportFormat("PDF", "report.pdf", "latest.pdf", by_default=True),
    "docx": ReportFormat("Word", "report.docx", "latest.docx"),
    "rtf": ReportFormat("RTF", "report.rtf", "latest.rtf"),
    "xlsx": ReportFormat("Excel", "report.xlsx", "latest.xlsx"),
    "figures": ReportFormat("Figures", "figures/legends.txt"),
}
DEFAULT_FORMATS = tuple(name for name, format in REPORT_FORMATS.items() if format.by_default)
