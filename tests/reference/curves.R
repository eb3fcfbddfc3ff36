# Curves, restricted means and group tests for tests/stages/test_preliminary.py.
source("answers.R")

chi <- function(chisq, df) list(chisq = chisq, df = df, p = pchisq(chisq, df, lower.tail = FALSE))

km_answers <- function(study, fit, times, term = "", level = "") {
  q <- quantile(fit, 1:3 / 4)
  names <- c(outer(c("q25", "median", "q75"), c("", "_lower", "_upper"), paste0))
  answer(study, "km", setNames(c(q$quantile, q$lower, q$upper), names), "", term, level)
  for (t in times) with(summary(fit, times = t), answer(
    study, "km", list(survival = surv, se = std.err, lower = lower, upper = upper, cumhaz = cumhaz, cumhaz_se = std.chaz),
    "", term, level, t))
}

# Each kind of interval, at 90%.
veteran <- public_data("veteran")
for (kind in c("log-log", "log", "plain")) for (level in c("squamous", "adeno")) {
  fit <- survfit(Surv(time, status) ~ 1, veteran[veteran$celltype == level, ], conf.type = kind, conf.int = .9)
  km_answers(kind, fit, c(30, 100), "celltype", level)
}
for (rho in 0:1)
  answer("log", "group_test", chi(survdiff(Surv(time, status) ~ celltype, veteran, rho = rho)$chisq, 3),
         c("logrank", "peto")[rho + 1], "celltype")
answer("log", "group_test", chi(survdiff(Surv(time, status) ~ celltype + strata(trt, prior), veteran)$chisq, 3),
       "stratified", "celltype")
means <- summary(survfit(Surv(time, status) ~ celltype, veteran), rmean = 150)$table
answer("log", "rmst", list(rmst = means["celltype=adeno", "rmean"], se = means["celltype=adeno", "se(rmean)"]),
       "", "celltype", "adeno", 150)
answer("log", "exposure_association", with(chisq.test(veteran$celltype, veteran$trt), chi(statistic, parameter)), "", "trt")
answer("log", "exposure_association", list(strength = sqrt(summary(lm(karno ~ celltype, veteran))$r.squared)), "", "karno")

# Delayed entry. The score test of the exact partial likelihood is the log-rank test.
channing <- subset(public_data("channing"), age > ageentry & ageentry >= 800)
for (level in 1:2) {
  fit <- survfit(Surv(ageentry, age, death) ~ 1, channing[channing$gender == level, ], conf.type = "log-log")
  km_answers("entry", fit, c(900, 1050), "gender", level)
}
exact <- coxph(Surv(ageentry, age, death) ~ gender, channing, ties = "exact", iter.max = 0)
answer("entry", "group_test", chi(exact$score, 1), "logrank", "gender")

# Both eyes of each patient: the arms share their clusters.
eyes <- public_data("retinopathy")
arm <- function(level, weights = rep(1, nrow(eyes))) {
  eyes$w <- weights
  survfit(Surv(futime, status) ~ 1, eyes[eyes$trt == level, ], weights = w, cluster = id, robust = TRUE, conf.type = "log-log")
}
km_answers("cluster", survfit(Surv(futime, status) ~ 1, eyes, cluster = id, robust = TRUE, conf.type = "log-log"), c(12, 48))
answer("cluster", "group_test", chi(coxph(Surv(futime, status) ~ trt, eyes, cluster = id)$rscore, 1), "robust_score", "trt")
# The infinitesimal jackknife by its definition: the derivative in each cluster's weight.
jackknife <- function(estimate) {
  slopes <- sapply(unique(eyes$id), function(k) (estimate(1 + 1e-4 * (eyes$id == k)) - estimate(1 - 1e-4 * (eyes$id == k))) / 2e-4)
  list(difference = estimate(rep(1, nrow(eyes))), difference_se = sqrt(sum(slopes^2)))
}
area <- function(fit) summary(fit, rmean = 48)$table[["rmean"]]
answer("cluster", "rmst", jackknife(function(w) area(arm(1, w)) - area(arm(0, w))), "", "trt", 1, 48)
at_12 <- function(fit) summary(fit, times = 12)$surv
answer("cluster", "km_difference", jackknife(function(w) at_12(arm(1, w)) - at_12(arm(0, w))), "", "trt", 1, 12)

# Competing events, heavily tied; then on the age scale, and with years of diagnosis as clusters.
mgus <- public_data("mgus2")
mgus$cause <- factor(match(mgus$first, c("progression", "death"), 0), 0:2)
cif_answers <- function(study, fit, times, term = "", level = "") for (t in times) with(summary(fit, times = t), {
  answer(study, "cif", list(cif = pstate[, 2], se = std.err[, 2], lower = lower[, 2], upper = upper[, 2]), "", term, level, t)
  answer(study, "competing_cif", list(cif = pstate[, 3], se = std.err[, 3]), "*", term, level, t)
})
men <- survfit(Surv(ptime, cause) ~ 1, mgus[mgus$sex == "M", ], conf.type = "log-log")
cif_answers("competing", men, c(60, 240), "sex", "M")
lost <- residuals(men, times = 240, type = "rmst")[, 2]
answer("competing", "rmtl", list(rmtl = summary(men, rmean = 240)$table[2, "rmean"], se = sqrt(sum(lost^2))), "", "sex", "M", 240)
quartile <- function(x) cut(x, c(-Inf, quantile(x, 1:3 / 4, na.rm = TRUE), Inf))
for (term in c("sex", "hgb")) {
  gray <- cmprsk::cuminc(mgus$ptime, mgus$cause, if (term == "sex") mgus$sex else quartile(mgus$hgb))$Tests
  answer("competing", "group_test", chi(gray[1, "stat"], gray[1, "df"]), "gray", term)
}
cif_answers("competing-entry", survfit(Surv(12 * age, 12 * age + ptime, cause) ~ 1, mgus, id = id, conf.type = "log-log"), c(800, 1000))
cif_answers("competing-cluster", survfit(Surv(ptime, cause) ~ 1, mgus, cluster = dxyr, conf.type = "log-log"), c(60, 240))

# Recurrent infections, one after the other.
kidney <- public_data("kidney")
kidney$stop <- ave(kidney$time, kidney$id, FUN = cumsum)
fit <- survfit(Surv(stop - time, stop, status) ~ 1, kidney, id = id, robust = TRUE)
for (t in c(100, 400)) with(summary(fit, times = t), answer("recurrent", "mean_count", list(mean_count = cumhaz, se = std.chaz), at = t))

write_answers("curves")
