# State occupation and a Cox model for each transition, for tests/stages/test_multistate.py.
source("answers.R")

# Illness and death. Progression in the month of death is put half a month earlier.
mgus <- transform(public_data("mgus2"), ptime = ptime - (pstat == 1 & ptime == futime) / 2)
rows <- tmerge(mgus[c("id", "age", "sex", "dxyr")], mgus, id, died = event(futime, death), ill = event(ptime, pstat), was_ill = tdc(ptime, pstat, 0))
states <- c("Well", "Ill", "Dead")
rows$to <- factor(ifelse(rows$died == 1, 2, rows$ill), 0:2, c("censored", states[-1]))

occupation <- function(study, fit, term = "", level = "") for (t in c(60, 240)) {
  at <- summary(fit, times = t)
  for (i in 1:3) answer(study, "occupation", list(probability = at$pstate[, i], se = at$std.err[, i], lower = at$lower[, i]), states[i], term, level, t)
}
occupation("subjects", survfit(Surv(tstart, tstop, to) ~ 1, rows, id = id, conf.type = "log-log"))
occupation("subjects", survfit(Surv(tstart, tstop, to) ~ 1, rows[rows$sex == "M", ], id = id, conf.type = "log-log"), "sex", "M")
occupation("clusters", survfit(Surv(tstart, tstop, to) ~ 1, rows, id = id, cluster = dxyr, conf.type = "log-log"))

moves <- list(list(0, "Ill"), list(0, "Dead"), list(1, "Dead"))
for (i in seq_along(moves)) {
  at_risk <- rows[rows$was_ill == moves[[i]][[1]], ]
  at_risk$moved <- at_risk$to == moves[[i]][[2]]
  name <- paste0("transition:", i)
  answer("subjects", "transition", list(n = nrow(at_risk), events = sum(at_risk$moved)), name)
  fit <- coxph(Surv(tstart, tstop, moved) ~ sex + age, at_risk, cluster = dxyr, eps = 1e-11, toler.chol = 1e-13)
  plain <- coxph(Surv(tstart, tstop, moved) ~ sex + age, at_risk, eps = 1e-11, toler.chol = 1e-13)
  answer("subjects", "transition_ph_test", list(chisq = cox.zph(plain)$table["GLOBAL", "chisq"]), name)
  for (j in 1:2) for (study in c("subjects", "clusters")) {
    variance <- if (study == "clusters") fit$var else fit$naive.var
    answer(study, "transition_model", list(coef = coef(fit)[j], se = sqrt(variance[j, j])), name, c("sex", "age")[j], c("M", "")[j])
  }
}

write_answers("multistate")
