# Weighted and survey analyses, for tests/stages/test_weights.py.
source("answers.R")
suppressPackageStartupMessages(library(survey))

people <- transform(public_data("survey"), activity = factor(activity, c("none", "some", "regular")))
# Some districts have nobody in this subpopulation, and still count in the design.
people$kept <- people$age >= 40 & !(people$psu == 1 & people$stratum <= 3)
ratios <- function(study, fit, analysis = "cox", columns = 1:4) {
  b <- coef(fit)[columns]
  se <- sqrt(diag(vcov(fit)))[columns]
  for (i in 1:4) answer(study, analysis, list(coef = b[i], se = se[i]), "final", c("activity", "activity", "age", "sex")[i], c("some", "regular", "", "M")[i])
}
model <- Surv(years, died) ~ activity + age + sex

design <- subset(svydesign(~psu, strata = ~stratum, weights = ~weight, nest = TRUE, data = people), kept)
ratios("survey", svycoxph(model, design))
ratios("survey-strata", svycoxph(update(model, . ~ . + strata(smoking)), design))
ratios("survey-weibull", svysurvreg(model, subset(design, years > 0)), "aft", 2:5)
answer("survey", "baseline", list(mean = coef(svymean(~age, design)), sd = sqrt(coef(svyvar(~age, design))),
                                  median = coef(svyquantile(~age, design, 0.5))), term = "age")
answer("survey", "baseline", list(share = coef(svymean(~sex, design))[2]), term = "sex", level = "M")
answer("survey", "summary", list(rate = coef(svyratio(~died, ~years, design))))
# A curve's error in a survey is that of the total of its influence.
rows <- people[people$kept, ]
curve <- survfit(Surv(years, died) ~ 1, rows, weights = weight, id = id, influence = TRUE)
step <- findInterval(10, curve$time)
influence <- curve$influence.surv[as.character(rows$id), step]
answer("survey", "km", list(survival = curve$surv[step], se = SE(svytotal(influence / rows$weight, design))), at = 10)

fit <- coxph(model, rows, weights = weight, robust = TRUE)
ratios("weights", fit)
answer("weights", "cox", list(concordance = fit$concordance[["concordance"]], score = fit$rscore), "final")
for (level in levels(rows$activity)) {
  at <- summary(survfit(Surv(years, died) ~ 1, rows[rows$activity == level, ], weights = weight, id = id, robust = TRUE), times = 10)
  answer("weights", "km", list(survival = at$surv, se = at$std.err), "", "activity", level, 10)
  everyone <- transform(rows, activity = level)
  survival <- summary(survfit(fit, everyone, se.fit = FALSE), times = 10)$surv
  answer("weights", "standardised", list(survival = weighted.mean(survival, rows$weight)), "final", "activity", level, 10)
}

# The weights of a case-cohort sample give Lin and Ying's estimate.
tumours <- transform(nwtco[nwtco$rel == 1 | nwtco$in.subcohort, ], histol = factor(histol))
fit <- cch(Surv(edrel, rel) ~ histol + age, tumours, subcoh = ~in.subcohort, id = ~seqno, cohort.size = nrow(nwtco), method = "LinYing")
answer("case-cohort", "cox", list(coef = coef(fit)[1]), "final", "histol", "2")

write_answers("weights")
