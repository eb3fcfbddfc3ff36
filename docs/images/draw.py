"""Make the manual's pictures: each is the page of an example's PDF on which some words stand."""

import re
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

import survreport

HERE = Path(__file__).parent
DOTS_PER_INCH, MARGIN, COLOURS = 90, 20, 64


def draw(name: str, study: Path, words: str = "") -> None:
    pdf = survreport.run(study, out=study.parent / "out", formats="pdf").paths["report.pdf"]
    pages = subprocess.check_output(["pdftotext", pdf, "-"], text=True).split("\f")
    number = str(next(number for number, text in enumerate(pages, 1) if words in text))
    options = ["-png", "-singlefile", "-r", str(DOTS_PER_INCH), "-f", number, "-l", number]
    subprocess.run(["pdftoppm", *options, pdf, study.parent / "page"], check=True)
    page = Image.open(study.parent / "page.png").convert("RGB")
    ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), MARGIN, "white").quantize(COLOURS).save(HERE / name)


def main(folder: Path) -> None:
    def example(name: str) -> Path:
        return survreport.example(name, folder / name)

    draw("page-one.png", example("trial-small"))
    draw("cohort.png", example("cohort-paper"), "p for trend")
    draw("prediction.png", example("prediction"))

    plan = example("trial-plan")
    lines = plan.read_text("utf-8")
    for cutoff in ("2022-10-08", "2023-02-19"):
        plan.write_text(re.sub("cutoff: .*", f"cutoff: {cutoff}", lines), "utf-8")
        draw("trial.png", plan)

    study = example("exposure")
    data = study.parent / "data" / "pbc.csv"
    rows = data.read_text("utf-8").splitlines(keepends=True)
    data.write_text("".join(rows[:251]), "utf-8")
    survreport.run(study, out=study.parent / "out", formats="none")
    data.write_text("".join(rows), "utf-8")
    draw("rerun.png", study, "Before")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
