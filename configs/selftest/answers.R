# Writes answers.csv, which `survreport selftest` compares with. Run it in this folder: Rscript answers.R
library(survival)

answers <- NULL
note <- function(study, key, ...) {
  answers <<- rbind(answers, data.frame(study, key = paste(key, names(list(...)), sep = ","), value = unname(c(...))))
}
note_model <- function(study, fit, columns) {
  note(study, "cox,final,,,", loglik = fit$loglik[2])
  for (i in seq_along(columns))
    note(study, paste0("cox,final,", columns[i], ","), coef = coef(fit)[i], se = sqrt(vcov(fit)[i, i]))
  note(study, "ph_test,final,,,", chisq = cox.zph(fit)$table["GLOBAL", "chisq"])
}
public <- function(name) read.csv(file.path("../examples/data", paste0(name, ".csv")))
exact <- coxph.control(eps = 1e-11, toler.chol = 1e-13)

d <- public("veteran")
for (arm in 1:2) {
  curve <- survfit(Surv(time, status) ~ 1, d[d$trt == arm, ], conf.type = "log-log")
  with(summary(curve, 100), note("trial", paste0("km,,trt,", arm, ",100"), survival = surv, lower = lower, upper = upper))
  note("trial", paste0("km,,trt,", arm, ","), median = quantile(curve, 0.5)$quantile)
}
note("trial", "group_test,logrank,trt,,", chisq = survdiff(Surv(time, status) ~ trt, d)$chisq)
note("trial", "group_test,stratified,trt,,", chisq = survdiff(Surv(time, status) ~ trt + strata(celltype), d)$chisq)
note_model("trial", coxph(Surv(time, status) ~ factor(trt) + strata(celltype), d, control = exact), "trt,2")

d <- public("heart")
fit <- coxph(Surv(start, stop, event) ~ factor(transplant) + I(age / 10), d, cluster = id, control = exact)
note_model("exposure", fit, c("transplant,1", "age,"))

d <- transform(public("pbc"), bili = log(bili))
fit <- coxph(Surv(time, status == 2) ~ age + sex + bili + albumin, d, ties = "breslow", control = exact)
repeat {
  tests <- drop1(fit, test = "Chisq")[-1, ]
  if (max(tests[["Pr(>Chi)"]]) < 0.10) break
  fit <- update(fit, paste(". ~ . -", rownames(tests)[which.max(tests[["Pr(>Chi)"]])]))
}
kept <- names(coef(fit))
note_model("association", fit, paste0(kept, ","))
note("association", "selection,final,sex,,", selected = as.numeric("sexm" %in% kept))
note("association", "cif,,,,1826", cif = summary(survfit(Surv(time, factor(status)) ~ 1, d), 1826)$pstate[, 3])
subdistribution <- cmprsk::crr(d$time, d$status, d[kept], failcode = 2, gtol = 1e-11)
for (term in kept) note("association", paste0("fine_gray,final,", term, ",,"), coef = subdistribution$coef[term])

d <- public("gbsg")
fit <- coxph(Surv(rfstime, rfs) ~ log(nodes) + hormon, d, control = exact)
note_model("prediction", fit, c("nodes,", "hormon,1"))
note("prediction", "performance,apparent,,,", concordance = concordance(fit)$concordance)
note("prediction", "parametric,weibull,,,", loglik = survreg(formula(fit), d, rel.tolerance = 1e-12)$loglik[2])

write.csv(answers, "answers.csv", row.names = FALSE)
