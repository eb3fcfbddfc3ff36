"""Writing a run: its results, the report made from them, its private files, its manifest and its entry."""

from concurrent.futures import Executor, Future
from dataclasses import replace

from survreport.data.loading import Dataset
from survreport.history import hashes, latest, snapshots
from survreport.history.changes import compare
from survreport.history.events import count_looks
from survreport.history.folder import MANIFEST, PRIVATE, Writer
from survreport.history.formats import Analysed, Manifest, StoredResults, StoredStudy
from survreport.history.plan import last_lock, locked_plan
from survreport.history.private import hold
from survreport.history.provenance import fingerprint
from survreport.history.runs import STUDY, last_full_run
from survreport.render.own_files import OwnFiles
from survreport.render.replicate import replicate_script
from survreport.render.replicate.names import r_names
from survreport.render.subjects_page import subjects_page
from survreport.render.summary import summarise
from survreport.render.tables import write_all_results
from survreport.results import Key, PerRow, Results
from survreport.results.run import RunInfo, Summary
from survreport.results.saved_model import model_file
from survreport.runner.index import commit_with_index
from survreport.runner.looks import changed_after_a_look, logged_looks, looks_made
from survreport.runner.per_row import notable_subjects, write_per_row, write_rows_for_r
from survreport.runner.progress import Steps
from survreport.runner.request import Given, Request
from survreport.runner.stages import Outcome
from survreport.runner.withheld_levels import write_withheld_levels
from survreport.stages.context import Analysis
from survreport.study.plan import PRIMARY
from survreport.study.resolved import resolved


class Publication:
    """All of it is staged, and appears at once when the entry is committed."""

    def __init__(self, writer: Writer, request: Request, given: Given, own: OwnFiles, steps: Steps) -> None:
        self.writer, self.request, self.given, self.own, self.steps = writer, request, given, own, steps
        draft = writer.draft(
            "run", overtaken=given.is_overtaken(writer), view=request.view, **given.for_the_log(request)
        )
        self.id = f"{draft.time:%Y%m%dT%H%M%S}.{draft.time.microsecond // 1000:03}Z-{fingerprint(given.provenance)}"
        self.draft = draft.model_copy(update={"run": self.id})
        self.folder = writer.stage(f"runs/{self.id}/{MANIFEST}").parent
        self.private = f"{PRIVATE}/runs/{self.id}"
        self.is_full = request.view == "full"
        # Read under the lock, so that two runs at once cannot both spend the same alpha.
        self.logged = logged_looks(writer) if self.is_full else {}

    def publish(self, outcome: Outcome, dataset: Dataset, cohort: Analysed, because: tuple[str, ...]) -> str:
        """Returns the run's name."""
        with self.steps("saving"):
            analyses, analysis = self._save_results(outcome.judged(self.request.view, self.logged)), outcome.primary
            results = analyses[PRIMARY]
            private = self._save_private(results, analysis.per_row, dataset)
        # The index and later reports must never quote a dummy estimate.
        summary = summarise(results) if self.is_full else replace(summarise(results), estimates=())
        if self.request.formats:
            with self.steps("comparing_with_the_last_run"):
                info = self._circumstances(analyses, summary, dataset, cohort)
            with self.steps("writing_the_report"):
                subjects = self._start_subjects_page(results, analysis, dataset)
                self._write_report(analyses, info, analysis.executor)
                if subjects:
                    private |= self.writer.write(f"{self.private}/subjects.html", subjects.result())
        lock, monitored = last_lock(self.writer), [name for name, each in analyses.items() if each.study.monitoring]
        manifest = Manifest(
            **self.draft.model_dump(include={"run", "time", "user", "reason"}),
            because=because,
            provenance=self.given.provenance,
            seed=results.study.settings.seed,
            cohort=cohort,
            lock=lock.number if lock else None,
            view=self.request.view,
            earlier_looks={name: looks for name, looks in self.logged.items() if name in monitored},
            title=results.study.title,
            summary=summary,
            seconds=self.steps.seconds,
            outputs=hashes.of_folder(self.folder),
            private=private,
        )
        files = self.writer.write(f"runs/{self.id}/{MANIFEST}", manifest.model_dump_json(indent=1).encode() + b"\n")
        if self.draft.overtaken:
            self.steps.progress.say("A run on a newer study or newer data finished first, and stays the latest.")
        else:
            files |= latest.stage_copies(self.writer, manifest) or latest.stage_renewal(self.writer)
        draft = self.draft.model_copy(update={"looks": looks_made(analyses) if self.is_full else {}})
        commit_with_index(self.writer, draft, files, manifest)
        return self.id

    def _save_results(self, found: dict[str, Results]) -> dict[str, Results]:
        """Returns the results as read back, for every other output is made from what was saved."""
        saved = StoredResults(analyses=found).as_json()
        analyses = StoredResults.model_validate_json(saved).analyses
        results = analyses[PRIMARY]
        (self.folder / "results.json").write_bytes(saved)
        (self.folder / "study.yaml").write_bytes(self.given.content)
        (self.folder / STUDY).write_bytes(StoredStudy(study=resolved(self.given.study)).as_json())
        (self.folder / "replicate.R").write_bytes(replicate_script(results, f"../../{self.private}/rows.csv").encode())
        for name, model in (("", results.saved_model), *results.recalibrated.items()):
            if model:
                (self.folder / model_file(name)).write_bytes(model.model_dump_json(indent=2).encode())
        write_all_results(analyses, self.folder)
        return analyses

    def _save_private(self, results: Results, per_row: list[PerRow], dataset: Dataset) -> dict[str, str]:
        rows = self.writer.stage(f"{self.private}/rows.csv")
        hold(self.writer, self.id)
        write_rows_for_r(dataset.cohort, r_names(results), rows)
        write_withheld_levels(dataset.cohort, rows.parent)
        for values in per_row:
            write_per_row(values, dataset, rows.with_name(f"{values.name}.arrow"))
        files = {f"{self.private}/{name}": sha256 for name, sha256 in hashes.of_folder(rows.parent).items()}
        return files | snapshots.store(self.writer, self.given.provenance, self.given.inputs)

    def _circumstances(
        self, analyses: dict[str, Results], summary: Summary, dataset: Dataset, cohort: Analysed
    ) -> RunInfo:
        study, provenance, earlier = self.given.study, self.given.provenance, last_full_run(self.writer)
        changes = None
        if (
            self.is_full
            and earlier
            and all(map(earlier.holds, earlier.manifest.outputs.keys() & {"results.json", STUDY}))
        ):
            changes = compare(earlier, study, analyses, provenance, summary, lambda: dataset)
        return RunInfo(
            self.id,
            self.draft.time,
            self.draft.user,
            self.draft.reason,
            provenance,
            looks=count_looks(self.writer.manifests.values(), provenance.input_hashes, cohort) if self.is_full else 0,
            changes=changes,
            plan=locked_plan(self.writer, study),
            view=self.request.view,
            changed_after_a_look=changed_after_a_look(self.given.studies, self.logged),
        )

    def _start_subjects_page(self, results: Results, analysis: Analysis, dataset: Dataset) -> Future[bytes] | None:
        residuals = next((values for values in analysis.per_row if values.name == "residuals"), None)
        if residuals is None:
            return None
        outliers = int(results.by_key[Key("residuals", "final")]["outliers"])
        notable = notable_subjects(residuals, dataset, analysis.final.labels, outliers)
        return subjects_page(results, self.id, analysis.subject_figures, notable, analysis.executor)

    def _write_report(self, analyses: dict[str, Results], info: RunInfo, executor: Executor) -> None:
        from survreport.render.report import write_report

        further = {name: results for name, results in analyses.items() if name != PRIMARY}
        write_report(analyses[PRIMARY], info, self.folder, self.request.formats, executor, self.own, further)
