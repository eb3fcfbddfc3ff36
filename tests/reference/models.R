# The strategies, checks and further models for tests/stages/test_models_against_r.py.
source("answers.R")
tight <- coxph.control(eps = 1e-11, toler.chol = 1e-13, iter.max = 100)
cox <- function(form, data, ...) eval(bquote(coxph(.(form), data, control = tight, model = TRUE, ..(list(...))), splice = TRUE))
aft <- function(form, data, ...) survreg(form, data, ..., control = survreg.control(rel.tolerance = 1e-13, maxiter = 100), model = TRUE)
gain <- function(big, small) list(chisq = 2 * (tail(big$loglik, 1) - tail(small$loglik, 1)))
coefs <- function(study, analysis, model, b, se, terms, levels, at = "", name = "coef")
  for (i in seq_along(terms)) answer(study, analysis, setNames(list(b[i], se[i]), c(name, "se")), model, terms[i], levels[i], at)
emit <- function(study, analysis, model, fit, terms, levels, which = seq_along(terms), ...)
  coefs(study, analysis, model, coef(fit)[which], sqrt(diag(vcov(fit)))[which], terms, levels, ...)

# A stratified trial whose hazards are not proportional.
v <- public_data("veteran")
v$good <- as.integer(v$karno >= 60)
fit <- cox(Surv(time, status) ~ good + strata(prior), v)
emit("trial", "cox", "final", fit, "karno", ">=60")
for (kind in c("km", "rank", "log", "identity"))
  answer(paste0("trial-", kind), "ph_test", list(chisq = cox.zph(fit, kind)$table[1, 1]), "final", "karno")
timed <- coxph(Surv(time, status) ~ good + tt(good) + strata(prior), v, tt = function(x, t, ...) x * t, control = tight)
answer("trial", "time_interaction", gain(timed, fit), "final", "karno")
middle <- median(v$time[v$status == 1])
long <- survSplit(Surv(time, status) ~ ., v, cut = middle, episode = "period")
split <- cox(Surv(tstart, time, status) ~ I(good * (period == 1)) + I(good * (period == 2)) + strata(prior), long)
for (i in 1:2) emit("trial", "time_split", "final", split, "karno", ">=60", i, at = c("early", "late")[i])
emit("trial", "cox", "adjusted", cox(Surv(time, status) ~ good + age + strata(prior), v), c("karno", "age"), c(">=60", ""))
emit("trial", "subgroup", "", cox(Surv(time, status) ~ good + strata(prior), v[v$trt == 2, ]), "karno", ">=60", at = "trt=2")
answer("trial", "interaction", gain(cox(Surv(time, status) ~ good * trt + strata(prior), v),
                                    cox(Surv(time, status) ~ good + trt + strata(prior), v)), "", "trt")
for (dist in c("exponential", "weibull", "loglogistic", "lognormal")) {
  model <- aft(Surv(time, status) ~ good + factor(prior), v, dist = dist)
  emit("trial", "parametric", dist, model, "karno", ">=60", 2, name = "log_time_ratio")
  answer("trial", "parametric", list(aic = AIC(model), scale = model$scale, intercept = coef(model)[1]), dist)
}

# A spline, a polynomial, a declared interaction, a trend and the tests of form.
r <- public_data("rotterdam")[1:900 * 3, ]
r$size <- factor(r$size, c("<=20", "20-50", ">50"))
knots <- quantile(r$age, c(.05, .35, .65, .95))
bend <- function(age) Hmisc::rcspline.eval(age, knots, inclx = TRUE)
right <- "bend(age) + nodes + I(nodes^2) + size * factor(grade) + year"
form <- function(extra = "") as.formula(paste("Surv(dtime, death) ~", right, extra))
fit <- cox(form(), r)
emit("shapes", "cox", "final", fit, rep("age", 3), c("linear", "spline1", "spline2"))
emit("shapes", "cox", "final", fit, c("nodes", "size:grade", "size:grade"), c("quadratic", "20-50:3", ">50:3"), c(5, 10, 11))
step <- c(bend(quantile(r$age, c(.5, .75)))[2, ] - bend(quantile(r$age, c(.5, .75)))[1, ], rep(0, 8))
upper_quartile <- function(analysis, model, b, v, step, ...)
  coefs("shapes", analysis, model, sum(step * b), sqrt(drop(step %*% v %*% step)), "age", "q75", ...)
upper_quartile("cox_typical", "final", coef(fit), vcov(fit), step)
alone <- cox(Surv(dtime, death) ~ bend(age), r)
upper_quartile("cox_typical", "univariable", coef(alone), vcov(alone), step[1:3])
weibull <- aft(form(), r)
upper_quartile("parametric_typical", "weibull", coef(weibull), vcov(weibull)[1:12, 1:12], c(0, step), name = "log_time_ratio")
log_hr <- -sum(step * coef(weibull)[-1]) / weibull$scale
gradient <- c(0, -step / weibull$scale, -log_hr)
coefs("shapes", "parametric_hr_typical", "weibull", log_hr, sqrt(drop(gradient %*% vcov(weibull) %*% gradient)), "age", "q75")
emit("shapes", "trend", "", cox(Surv(dtime, death) ~ ordered(size), r), c("size", "size"), c("linear", "quadratic"))
r$y <- r$year - mean(r$year)
r$spline <- Hmisc::rcspline.eval(r$year, quantile(r$year, c(.05, .35, .65, .95)))
forms <- c(quadratic = "+ I(y^2)", cubic = "+ I(y^2) + I(y^3)", spline = "+ spline")
for (name in names(forms)) answer("shapes", "functional_form", gain(cox(form(forms[name]), r), fit), name, "year")

# Exposure: change in estimate, a modifier, a mediator and standardised survival.
r <- public_data("rotterdam")
crude <- cox(Surv(dtime, death) ~ chemo, r)
answer("exposure", "confounding", list(change = abs(exp(coef(cox(Surv(dtime, death) ~ chemo + age, r))[1] - coef(crude)) - 1)),
       "one_at_a_time", "age")
fit <- cox(Surv(dtime, death) ~ chemo * nodes + age, r)
at <- c(1, quantile(r$nodes, .75)); k <- c("chemo", "chemo:nodes")
coefs("exposure", "effect", "final", sum(at * coef(fit)[k]), sqrt(drop(at %*% vcov(fit)[k, k] %*% at)), "chemo", 1, "nodes=q75")
emit("exposure", "effect", "mediated", cox(Surv(dtime, death) ~ chemo + nodes + age + hormon, r), "chemo", 1)
answer("exposure", "standardised", list(survival = mean(summary(survfit(fit, transform(r, chemo = 1), se.fit = FALSE), times = 1826)$surv)),
       "final", "chemo", 1, 1826)

# Predicted curves with (start, stop] rows and strata.
h <- public_data("heart")
fit <- cox(Surv(start, stop, event) ~ age + transplant + strata(surgery), h)
emit("entry", "cox", "final", fit, c("age", "transplant"), c("", 1))
for (t in c(50, 400)) with(
  summary(survfit(fit, data.frame(age = 3, transplant = 1, surgery = 0), conf.type = "log-log"), times = t),
  answer("entry", "prediction", list(survival = surv, se = std.err, lower = lower, upper = upper), "final", "", "one", t))

# A parametric strategy: each test, the final model, its residuals and its predictions.
l <- na.omit(public_data("lung")[c("time", "status", "inst", "sex", "age", "ph.ecog")])
for (dist in c("weibull", "lognormal", "loglogistic", "exponential")) {
  fit <- aft(Surv(time, status) ~ sex + ph.ecog, l, dist = dist)
  emit(dist, "aft", "final", fit, c("sex", "ph.ecog"), c(2, ""), 2:3)
  answer(dist, "selection", gain(fit, aft(Surv(time, status) ~ sex, l, dist = dist)), "final", "ph.ecog")
  answer(dist, "residuals", list(dfbeta_max = max(abs(resid(fit, "dfbeta")[, 3]))), "final", "ph.ecog")
  location <- predict(fit, data.frame(sex = 2, ph.ecog = 1), type = "lp")
  answer(dist, "prediction", list(survival = 1 - psurvreg(365, location, fit$scale, dist)), "final", "", "one", 365)
}
emit("weibull-cluster", "aft", "final", survreg(Surv(time, status) ~ sex + ph.ecog, l, cluster = inst), c("sex", "ph.ecog"), c(2, ""), 2:3)

# These come from general optimisers, and are compared more loosely.
exact <- list(reltol = 1e-15, maxit = 5000)
fit <- flexsurv::flexsurvreg(Surv(time, status) ~ sex + ph.ecog, data = l, dist = "gengamma", control = exact)
emit("gamma", "parametric", "generalised_gamma", fit, c("sex", "ph.ecog"), c(2, ""), 4:5, name = "log_time_ratio")
answer("gamma", "parametric", list(loglik = fit$loglik, shape = fit$res["Q", 1], shape_se = fit$res["Q", 4], scale = fit$res["sigma", 1]),
       "generalised_gamma")
fit <- flexsurv::flexsurvreg(Surv(time, status) ~ sex + ph.ecog, data = l, dist = "weibullPH", control = exact)
emit("gamma", "parametric_hr", "weibull", fit, c("sex", "ph.ecog"), c(2, ""), 3:4)
for (dist in c("weibull", "lognormal")) {
  fit <- flexsurv::flexsurvreg(Surv(start, stop, event) ~ age + transplant, data = h, dist = dist, control = exact)
  emit("entry-parametric", "parametric", dist, fit, c("age", "transplant"), c("", 1), 3:4, name = "log_time_ratio")
  answer("entry-parametric", "parametric", list(loglik = fit$loglik), dist)
}
k <- public_data("kidney")
fit <- coxph(Surv(time, status) ~ age + sex + frailty(id, eps = 1e-10, sparse = FALSE), k, outer.max = 200, iter.max = 100)
emit("frailty", "frailty", "gamma", fit, c("age", "sex"), c("", 2))
answer("frailty", "frailty", list(theta = fit$history[[1]]$theta, loglik = fit$history[[1]]$c.loglik), "gamma")

# Competing risks: each cause, Fine-Gray, and the absolute risks that combine the causes.
suppressPackageStartupMessages(library(prodlim))
m <- public_data("mgus2")
m$cause <- match(m$first, c("progression", "death"), 0)
m$male <- as.integer(m$sex == "M")
fit <- cmprsk::crr(m$ptime, m$cause, cbind(m$male, m$age), cengroup = m$male, gtol = 1e-13, maxiter = 100)
for (i in 1:2) {
  answer("competing", "fine_gray", list(coef = fit$coef[i]), "final", c("sex", "age")[i], c("M", "")[i])
  answer("censoring-groups", "fine_gray", list(se = sqrt(fit$var[i, i])), "final", c("sex", "age")[i], c("M", "")[i])
}
emit("competing", "cause_specific", "*", cox(Surv(ptime, cause == 2) ~ male + age, m), c("sex", "age"), c("M", ""))
causes <- riskRegression::CSC(Hist(ptime, cause) ~ male + age, m)
risk_by <- function(rows) list(cif = mean(riskRegression::predictRisk(causes, rows, 120, cause = 1)))
answer("causes", "prediction", risk_by(data.frame(male = 1, age = 70)), "final", "", "one", 120)
answer("causes", "standardised", risk_by(transform(m, male = 0)), "final", "sex", "F", 120)
by_level <- riskRegression::CSC(Hist(ptime, cause) ~ strata(sex) + age, m)
answer("causes", "standardised", list(cif = mean(riskRegression::predictRisk(by_level, transform(m, sex = "M"), 120, cause = 1))),
       "separate", "sex", "M", 120)

# The same with late entry and strata, on expanded rows with Geskus's weights for each stratum. No two times are equal.
m <- m[1:400, ]
m$stop <- m$ptime + m$id / 1000
m$start <- ifelse(m$id %% 3 == 0, m$stop / 3.1, 0)
long <- do.call(rbind, lapply(split(m, m$sex), function(one)
  finegray(Surv(start, stop, factor(cause)) ~ ., one, id = id, etype = "1")))
fit <- coxph(Surv(fgstart, fgstop, fgstatus) ~ age + strata(sex), long, weights = fgwt, cluster = id, control = tight)
emit("competing-entry", "fine_gray", "stratified", fit, "age", "")

# Propensity scores.
score <- fitted(glm(hormon ~ age + nodes + pgr, binomial, r, control = list(epsilon = 1e-13)))
r$fifth <- cut(score, c(0, quantile(score, 1:4 / 5), 1))
r$w <- ifelse(r$hormon == 1, mean(r$hormon) / score, (1 - mean(r$hormon)) / (1 - score))
emit("propensity", "propensity", "stratification", cox(Surv(dtime, death) ~ hormon + strata(fifth), r), "hormon", 1)
emit("propensity", "propensity", "weighting", coxph(Surv(dtime, death) ~ hormon, r, weights = w, robust = TRUE, control = tight), "hormon", 1)
set.seed(3)
s <- data.frame(logit = round(rnorm(60), 4))
s$exposed <- rbinom(60, 1, plogis(s$logit - .3))
partner <- MatchIt::matchit(exposed ~ logit, s, distance = s$logit, caliper = .2, m.order = "largest")$match.matrix
jsonlite::write_json(c(s, list(pairs = unname(na.omit(cbind(as.integer(rownames(partner)), as.integer(partner))) - 1))), "matching.json")

# Rubin's rules.
pooled <- mice::pool.scalar(c(.2, .35, .27, .4), c(.1, .12, .11, .09)^2)
jsonlite::write_json(pooled[c("qbar", "t", "df", "fmi")], "pooling.json", digits = I(12), auto_unbox = TRUE)

# Firth's estimate and profile limits, straight from their definitions.
g <- public_data("gehan")
x <- cbind(as.integer(g$treat == "6-MP"), g$pair)
y <- Surv(g$time, g$cens * (1 - x[, 1]))
penalised <- function(b) with(coxph(y ~ x, init = b, iter.max = 0), loglik[1] - determinant(var)$modulus[1] / 2)
profile <- function(b) optimize(function(other) penalised(c(b, other)), c(-.5, .5), maximum = TRUE, tol = 1e-10)$objective
best <- optimize(profile, c(-8, 0), maximum = TRUE, tol = 1e-9)
limit <- function(range) exp(uniroot(function(b) 2 * (best$objective - profile(b)) - qchisq(.95, 1), range, tol = 1e-11)$root)
answer("firth", "firth", list(coef = best$maximum, lower = limit(c(-15, best$maximum)), upper = limit(c(best$maximum, 1))),
       "adjusted", "treat", "6-MP")

# Recurrent events: the expected count for a pattern, and with everyone set to one treatment.
g <- public_data("cgd")
fit <- cox(Surv(tstart, tstop, status) ~ treat + age, g, cluster = g$id)
count <- function(rows) summary(survfit(fit, rows), times = 300)
young <- data.frame(treat = "placebo", age = 5)
# The infinitesimal jackknife, by central differences in each subject's weight.
nudged <- function(id, by) {
  g$w <- 1 + by * (g$id == id)
  refit <- coxph(Surv(tstart, tstop, status) ~ treat + age, g, weights = w, robust = FALSE, control = tight, model = TRUE)
  summary(survfit(refit, young), times = 300)$cumhaz
}
influence <- sapply(unique(g$id), function(id) (nudged(id, 1e-4) - nudged(id, -1e-4)) / 2e-4)
answer("counts", "prediction", list(mean_count = count(young)$cumhaz, se = sqrt(sum(influence^2))), "final", level = "Young", at = 300)
answer("counts", "standardised", list(mean_count = mean(count(transform(g[!duplicated(g$id), ], treat = "rIFN-g"))$cumhaz)),
       "final", "treat", "rIFN-g", 300)

write_answers("models")
