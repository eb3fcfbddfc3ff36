"""replicate.R, which computes a run's main numbers again in R. The template holds the R; this says what to compare."""

from collections.abc import Iterator, Sequence

from survreport.render.environment import environment
from survreport.render.replicate.names import r_levels, r_names, r_string, r_vector, working_model
from survreport.render.tables import as_text
from survreport.results import Key, ModelTerms, Results, VariableInfo, Where, at_time, known
from survreport.study.terms import in_order, parts_of, variables_of, without

RATIO = ("coef", "se", "lower", "upper")


def replicate_script(results: Results, rows_file: str) -> str:
    """`rows_file` is the path, from the run's folder, of the table whose columns are named by `r_names`."""
    script, study, design = _Script(results), results.study, results.design
    jinja = environment(purpose="r", trim_blocks=True, keep_trailing_newline=True).overlay(autoescape=False)
    fitted = script.is_fitted
    return jinja.get_template("history/replicate.R.j2").render(
        rows_file=r_string(rows_file),
        settings=study.settings,
        design=design,
        weights=", weights = weight" * design.weighted,
        survey=bool(study.survey),
        outcome=f"Surv({'entry, ' if design.has_entry else ''}time, cause == 1)",
        causes=len(results.description.causes),
        strata=[script.names[name] for name in script.final.strata],
        codings=list(script.codings()),
        curves=list(script.curves()),
        tests=list(script.tests()),
        complete=r_vector(script.names[name] for name in script.complete),
        curved=list(script.curved()),
        has_splines=any(each.spline or each.knots for each in script.in_final),
        formula=script.formula(script.final) if fitted else "",
        model=list(script.model()) if fitted else [],
        answer=list(script.answer()) if fitted and script.has_ratios and not script.is_pooled else [],
        subgroups=list(script.subgroups()) if fitted and script.has_ratios else [],
        fine_gray=list(script.fine_gray()) if fitted and not script.is_pooled else [],
        censoring_groups=script.censoring_groups,
    )


class _Script:
    """Each method yields the lines of one part."""

    def __init__(self, results: Results) -> None:
        self.results, self.study, self.design = results, results.study, results.design
        self.names, self.variables = r_names(results), results.description.variables
        # R cannot draw the same imputations, so where the final model is pooled it checks the complete cases.
        self.is_pooled = Key("imputation", "final") in results.by_key and "complete_cases" in results.models
        self.name = "complete_cases" if self.is_pooled else "final"
        self.final, self.fit = working_model(results, self.name), results.design.family.form.analysis
        self.in_final = [self.variables[name] for name in variables_of(self.final.terms)]
        self.complete = dict.fromkeys((*variables_of(self.final.terms), *self.final.strata, *self.final.known))
        self.is_fitted = bool(self.final.terms and self._known(Key(self.fit, self.name), ["loglik"]))
        # survreg knows no delayed entry, so only the likelihood is then compared.
        self.has_ratios = not (self.design.family.parametric and self.design.has_entry)
        # The complete cases' polynomials are centred on all observed values, which changes their coefficients.
        self.has_ratios &= not (self.is_pooled and any(each.degree for each in self.in_final))
        focus = self.study.focus
        self.focus = focus if focus and self.variables[focus].is_factor else ""
        self.censoring_groups = f"rows${self.names[self.focus]}" if self.focus else "rep(1, nrow(rows))"

    def formula(self, model: ModelTerms) -> str:
        return " + ".join(":".join(self.names[name] for name in parts_of(term)) for term in model.terms)

    def codings(self) -> Iterator[str]:
        for name, column in self.names.items():
            variable, column = self.variables[name], f"d${column}"
            if variable.is_factor:
                levels = r_vector(r_levels(variable).values())
                yield f"{column} <- factor({column}, 1:{len(variable.levels)}, {levels})"
            elif variable.log or variable.per != 1:
                yield f"{column} <- {self._scaled(variable, column)}"

    def curved(self) -> Iterator[str]:
        for variable in self.in_final:
            column = f"rows${self.names[variable.name]}"
            if variable.knots:
                knots = self._scaled(variable, f"c({', '.join(map(repr, variable.knots))})")
                yield f"{column} <- restricted_cubic({column}, knots = {knots})"
            elif variable.spline and self.is_pooled:
                found = (
                    row["value"] for key, row in self.results.by_key.items() if key[::2] == ("knot", variable.name, "")
                )
                knots = self._scaled(variable, f"c({', '.join(map(repr, found))})")
                yield f"{column} <- restricted_cubic({column}, knots = {knots})"
            elif variable.spline:
                yield f"{column} <- restricted_cubic({column}, nk = {variable.spline})"
            elif variable.degree:
                yield f"{column} <- polynomial({column}, {variable.degree})"

    def curves(self) -> Iterator[str]:
        design, curve = self.design, self.design.curve
        if design.recurrent or (design.competing and design.has_entry):
            return
        # R's robust limits for a curve need its rows in another form.
        limits = ("lower", "upper") * (not (design.clustered or self.study.frailty or design.competing))
        for level in self.variables[self.focus].levels if self.focus else [""]:
            rows, key = self._rows_at(self.focus, level), Key(curve, "", self.focus, level)
            for time in map(at_time, self.results.description.times):
                yield from self._compare(key._replace(at=time), f"curve_at({rows}, {time!r})", [design.height, *limits])
            if curve == "km":
                yield from self._compare(key, f"medians({rows})", ["median", *(f"median_{side}" for side in limits)])

    def tests(self) -> Iterator[str]:
        """A trial's declared test, and any study's plain log-rank test."""
        if not self.focus:
            return
        column, levels = self.names[self.focus], r_levels(self.variables[self.focus])
        if not (self.design.has_entry or self.design.weighted):
            call = f"c(chisq = survdiff(Surv(time, cause == 1) ~ {column}, d)$chisq)"
            yield from self._compare(Key("group_test", "logrank", self.focus), call, ["chisq"])
        hypothesis = self.study.to_test
        leads = self.results.answer.leads if self.study.treatment and not self.design.weighted else ()
        reference = without(levels, *(lead.key.level for lead in leads))
        for lead in leads:
            arms = r_vector(levels[code] for code in (reference[0], lead.key.code))
            call = f'declared_test(d, "{column}", {arms})'
            if hypothesis.sides == 1:
                is_favourable = known(self.results.by_key[lead.key], "z") * hypothesis.direction > 0
                call = f"{call} / 2" if is_favourable else f"1 - {call} / 2"
            if hypothesis.kind == "logrank" and not hypothesis.margin:
                yield from self._compare(lead.key, call, ["p"])

    def model(self) -> Iterator[str]:
        key = Key(self.fit, self.name)
        yield from self._compare(
            key, "c(loglik = log_likelihood(fit), events = sum(rows$cause == 1))", ["loglik", "events"]
        )
        if not self.has_ratios:
            return
        for each, name in self._coefficients(key, self.final):
            yield from self._compare(each, f"ratio(fit, {name})", RATIO)
        records = (record for each, record in self.results.by_key.items() if each[:2] == key[:2] and each.term)
        all_estimable = all(isinstance(value, float) for record in records for value in record.values())
        if all_estimable and not (self.design.family.parametric or self.design.weighted or self.is_pooled):
            call = f'c(chisq = cox.zph(fit, "{self.study.settings.ph_transform}")$table["GLOBAL", "chisq"])'
            yield from self._compare(Key("ph_test", "final"), call, ["chisq"])

    def answer(self) -> Iterator[str]:
        """Page one's ratios of factors and straight lines."""
        name = "overall" if self.study.exposure else "final"
        model = working_model(self.results, name)
        columns = {key[2:4]: column for key, column in self._coefficients(Key(self.fit, name), model)}
        if leads := [lead for lead in self.results.answer.leads if lead.key[2:4] in columns]:
            yield f"lead <- fit_model(~ {self.formula(model)}, rows, dependent(rows))"
        for lead in leads:
            variable, x = self.variables[lead.key.variable], f"rows${self.names[lead.key.variable]}"
            if variable.is_factor:
                x += f", c(levels(droplevels({x}))[1], {r_string(r_levels(variable)[lead.key.code])})"
            own = ", ".join(column for (term, _), column in columns.items() if term == variable.name)
            call = f"ratio(lead, {columns[lead.key[2:4]]}, few_clusters(rows, {x}), c({own}))"
            key = lead.key._replace(analysis="answer_ratio") if lead.is_difference else lead.key
            yield from self._compare(key, call, ["estimate", "lower", "upper"])

    def subgroups(self) -> Iterator[str]:
        for key in self.results.by_key if self.study.treatment else ():
            if key.analysis == "subgroup" and key.level and isinstance(key.at, Where):
                if Key("imputed", term=key.at.variable) in self.results.by_key:
                    continue
                call = (
                    f"subgroup({self._rows_at(*key.at)}, ~ {self.names[self.focus]}, {self._column(key, self.final)})"
                )
                yield from self._compare(key, call, RATIO)

    def fine_gray(self) -> Iterator[str]:
        """`crr` knows no strata, delayed entry or weights."""
        if not (self.design.has_entry or self.final.strata or self.design.weighted):
            for key, name in self._coefficients(Key("fine_gray", "final"), self.final):
                yield from self._compare(key, f"c(coef = subdistribution[[{name}]])", ["coef"])

    def _compare(self, key: Key, call: str, statistics: Sequence[str]) -> Iterator[str]:
        """Those of these statistics that have a number, against the values of the same names that R's `call` gives."""
        if found := self._known(key, statistics):
            text = ",".join(map(as_text, key.as_text(self.results.description)))
            yield f"compare({r_string(text)}, {call}, {r_vector(found)})"

    def _known(self, key: Key, statistics: Sequence[str]) -> list[str]:
        record = self.results.by_key.get(key, {})
        return [name for name in statistics if isinstance(record.get(name), float)]

    def _coefficients(self, of: Key, model: ModelTerms) -> Iterator[tuple[Key, str]]:
        for key in self.results.by_key:
            if key[:2] == of[:2] and key.term in model.terms and self._known(key, ["se"]):
                yield key, self._column(key, model)

    def _column(self, key: Key, model: ModelTerms) -> str:
        """R names a product by the order in which its variables first appear."""
        levels = dict(zip(parts_of(key.term), parts_of(key.level), strict=True))
        names = in_order(levels, variables_of(model.terms))
        return r_string(
            ":".join(
                self.names[name] + r_levels(self.variables[name]).get(levels[name], levels[name]) for name in names
            )
        )

    def _rows_at(self, name: str, level: str) -> str:
        return f"d[d${self.names[name]} %in% {r_string(r_levels(self.variables[name])[level])}, ]" if name else "d"

    def _scaled(self, variable: VariableInfo, values: str) -> str:
        return (f"log({values})" if variable.log else values) + (f" / {variable.per!r}" if variable.per != 1 else "")
