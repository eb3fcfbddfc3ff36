# A study's strategy as an analyst would write it in R: the peer of `survreport run`. It computes less than survreport does.
#   Rscript studies.R STUDY.yaml
# It prints the final model's log likelihood. report.Rmd takes its functions from here.
library(survival)

read_study <- function(path) {
  study <- yaml::read_yaml(path, handlers = list("bool#yes" = identity, "bool#no" = identity))
  rows <- data.table::fread(file.path(dirname(path), study$data$path), data.table = FALSE)
  for (rule in study$data$keep) rows <- rows[rows[[rule$column]] <= rule$max, ]
  rows$event <- rows$status %in% study$outcome$event
  for (name in names(study$variables)) {
    declared <- study$variables[[name]]
    if (!is.null(declared$levels)) rows[[name]] <- factor(rows[[name]], unlist(declared$levels))
    if (!is.null(declared$transform)) rows[[name]] <- log(rows[[name]])
  }
  c(study, list(rows = rows, complete = na.omit(rows[c("time", "event", names(study$variables))])))
}

formula_of <- function(terms) reformulate(c("1", terms), quote(Surv(time, event)))
cox <- function(terms, rows) coxph(formula_of(terms), rows, model = TRUE)
loglik <- function(fit) rev(fit$loglik)[1]
p_between <- function(larger, smaller) {
  pchisq(2 * (loglik(larger) - loglik(smaller)), length(coef(larger)) - length(coef(smaller)), lower.tail = FALSE)
}
in_groups <- function(x) if (is.factor(x)) x else factor(findInterval(x, quantile(x, 1:3 / 4, na.rm = TRUE), left.open = TRUE))

describe <- function(name, study) {
  rows <- transform(study$rows, group = in_groups(study$rows[[name]]))
  curves <- survfit(formula_of("group"), rows, conf.type = "log-log")
  list(summary(curves, times = study$times), quantile(curves), lapply(0:1, \(rho) survdiff(formula_of("group"), rows, rho = rho)))
}

trial <- function(study) {
  cox(c(study$treatment, study$covariates), study$complete)
  for (name in study$subgroups) {
    lapply(split(study$rows, study$rows[[name]]), cox, terms = study$treatment)
    p_between(cox(paste0(study$treatment, "*", name), study$rows), cox(c(study$treatment, name), study$rows))
  }
  study$treatment
}

# The eight steps, for an exposure that nothing modifies.
confounders <- function(study) {
  own <- seq_len(nlevels(study$complete[[study$exposure]]) - 1)
  fit <- function(terms) cox(c(study$exposure, terms), study$complete)
  changes <- function(kept) {
    before <- coef(fit(kept))[own]
    vapply(setdiff(study$confounders, kept), \(name) max(abs(expm1(coef(fit(c(kept, name)))[own] - before))), 0)
  }
  kept <- names(which(changes(NULL) >= 0.1))
  for (name in if (is.null(study$modifiers)) study$confounders) {
    p_between(fit(c(kept, paste0(study$exposure, "*", name))), fit(c(kept, name)))
  }
  waiting <- sort(changes(kept), decreasing = TRUE)
  kept <- c(kept, names(which(waiting >= 0.1)))
  full <- fit(study$confounders)
  for (name in setdiff(names(waiting), kept)) {
    if (max(abs(confint(fit(kept))[own, ] - confint(full)[own, ]) / sqrt(diag(vcov(full)))[own]) <= 0.2) break
    kept <- c(kept, name)
  }
  c(study$exposure, kept)
}

selected <- function(study, rows) {
  method <- study$selection$method %||% if (study$type == "prediction") "full" else "collett"
  alpha <- study$selection$alpha %||% 0.1
  drop_one <- function(terms) {
    whole <- cox(terms, rows)
    p <- vapply(terms, \(name) p_between(whole, cox(setdiff(terms, name), rows)), 0)
    setdiff(terms, names(which.max(p[p >= alpha])))
  }
  add_one <- function(terms, offered = study$candidates) {
    fewer <- cox(terms, rows)
    p <- vapply(setdiff(offered, terms), \(name) p_between(cox(c(terms, name), rows), fewer), 0)
    c(terms, names(which.min(p[p < alpha])))
  }
  until_still <- function(terms, move) if (setequal(after <- move(terms), terms)) terms else until_still(after, move)
  if (method == "full") return(study$candidates)
  if (method == "backward") return(until_still(study$candidates, drop_one))
  null <- cox(NULL, rows)
  passed <- Filter(\(name) p_between(cox(name, rows), null) < alpha, study$candidates)
  terms <- until_still(until_still(passed, drop_one), \(terms) add_one(terms, setdiff(study$candidates, passed)))
  until_still(terms, \(terms) if (length(fewer <- drop_one(terms)) < length(terms)) fewer else add_one(terms))
}

examine <- function(fit, terms, rows) {
  cox.zph(fit)
  lapply(c("martingale", "deviance", "dfbetas"), \(type) residuals(fit, type))
  for (name in Filter(\(name) is.numeric(rows[[name]]), terms)) p_between(cox(c(terms, sprintf("I(%s^2)", name)), rows), fit)
  lapply(c("exponential", "weibull", "loglogistic", "lognormal"), \(family) survreg(formula_of(terms), rows, dist = family))
}

optimism <- function(study) {
  replicate(study$validation$bootstrap, {
    drawn <- study$complete[sample.int(nrow(study$complete), replace = TRUE), ]
    fit <- suppressWarnings(cox(selected(study, drawn), drawn))
    tested <- transform(study$complete, score = predict(fit, study$complete))
    fit$concordance[["concordance"]] - concordance(formula_of("score"), tested, reverse = TRUE)$concordance
  })
}

if (sys.nframe() == 0) {
  study <- read_study(commandArgs(trailingOnly = TRUE))
  described <- lapply(study$treatment %||% names(study$variables), describe, study)
  terms <- switch(study$type, rct = trial(study), "exposure-effect" = confounders(study), selected(study, study$complete))
  rows <- if (study$type == "rct") study$rows else study$complete
  final <- cox(terms, rows)
  checks <- examine(final, terms, rows)
  if (study$type == "prediction") checks <- optimism(study)
  cat(format(loglik(final), digits = 15), "\n")
}
