# Writes the examples' files that are reshaped or simulated. Run it in this folder.
library(survival)
save <- function(rows, name) write.csv(rows, paste0(name, ".csv"), row.names = FALSE, na = "")

save(cgd[c("id", "treat", "sex", "age", "inherit", "steroids", "tstart", "tstop", "status")], "cgd")

first <- pbcseq[!duplicated(pbcseq$id), ]
save(first[c("id", "futime", "status", "trt", "age", "sex")], "pbcseq")
save(pbcseq[c("id", "day", "bili", "albumin", "protime", "edema")], "pbcseq_visits")

# Nine patients progressed in the month of their death. Progression is put a tenth of a month before it.
progressed <- mgus2[mgus2$pstat == 1, ]
month <- progressed$ptime - 0.1 * (progressed$ptime == progressed$futime)
save(data.frame(id = progressed$id, month, event = "progression"), "mgus2_progression")

# Surgery triples the hazard for six months, and more than halves it from then on.
set.seed(1)
n <- 600
arm <- sample(rep(c("medical", "surgery"), n / 2))
age <- round(rnorm(n, 66, 9))
sex <- sample(c("F", "M"), n, replace = TRUE)
wait <- rexp(n) / (0.02 * exp(0.03 * (age - 66)))
death <- ifelse(arm == "medical", wait, ifelse(wait < 18, wait / 3, 6 + (wait - 18) / 0.35))
last_seen <- runif(n, 42, 72)
save(data.frame(id = 1:n, arm, age, sex, months = round(pmin(death, last_seen), 2), died = +(death <= last_seen)),
     "crossing")

# The cause of death is given as its ICD chapter.
light <- with(flchain, data.frame(id = seq_along(age), age, sex, year = sample.yr, kappa = signif(kappa, 6),
                                  lambda = signif(lambda, 6), creatinine = signif(creatinine, 6), mgus, days = futime))
light$status <- with(flchain, ifelse(death == 0, "alive", ifelse(chapter == "Circulatory", "circulatory",
                              ifelse(chapter %in% c("External Causes", "Injury and Poisoning"), "injury", "other"))))
save(light, "flchain")

# A case-cohort sample: every relapse, and the subcohort's other children, who stand for all without a relapse.
drawn <- nwtco[nwtco$rel == 1 | nwtco$in.subcohort, ]
drawn$weight <- round(ifelse(drawn$rel == 1, 1, sum(nwtco$rel == 0) / sum(drawn$rel == 0)), 6)
save(drawn[c("seqno", "histol", "stage", "age", "edrel", "rel", "weight")], "nwtco")

# A health survey of 24 strata, with two districts drawn from each. It oversamples the old and smokers.
# Against no activity, the hazard ratios are 0.8 and 0.6.
set.seed(2)
n <- 16000
district <- sample(48, n, replace = TRUE)
deprivation <- rnorm(48, 0, 0.2)[district]
age <- pmin(20 + floor(rweibull(n, 1.9, 33)), 85)
sex <- sample(c("F", "M"), n, replace = TRUE)
smoking <- cut(rlogis(n, deprivation + 0.4 * (sex == "M")), c(-Inf, 0.3, 1.5, Inf), c("never", "former", "current"))
bmi <- round(rlnorm(n, log(27) + deprivation / 10, 0.17), 1)
keenness <- rlogis(n, -0.03 * (age - 50) - 0.5 * (smoking == "current") - 0.06 * (bmi - 27) - deprivation)
activity <- cut(keenness, c(-Inf, -0.8, 0.5, Inf), c("none", "some", "regular"))
score <- log(c(1, 0.8, 0.6))[activity] + 0.085 * (age - 60) + 0.35 * (sex == "M") + c(0, 0.25, 0.7)[smoking] +
  0.02 * (bmi - 27) + deprivation / 2
death <- log1p(0.06 * rexp(n) / (0.009 * exp(score))) / 0.06
last_seen <- runif(n, 10, 14)
chance <- 0.12 * (1 + (age >= 60)) * (1 + 0.5 * (smoking == "current")) * runif(n, 0.6, 1.4)
people <- data.frame(stratum = (district + 1) %/% 2, psu = 2 - district %% 2, weight = round(2500 / chance), age, sex,
                     smoking, bmi, activity, years = round(pmin(death, last_seen), 2), died = +(death <= last_seen))
people <- people[runif(n) < chance, ]
save(cbind(id = seq_len(nrow(people)), people), "survey")

# A cancer trial as a CDISC ADTTE file. The hazard ratios are 0.68 for progression and 0.75 for death.
set.seed(9)
n <- 520
active <- sample(rep(0:1, n / 2))
randomised <- as.Date("2021-01-11") + sort(round(730 * rbeta(n, 1.4, 1)))
ecog <- rbinom(n, 1, 0.4)
age <- round(rnorm(n, 63, 9))
risk <- exp(0.4 * ecog + 0.01 * (age - 63))
death <- ceiling(900 * (rexp(n) / (risk * 0.75^active))^(1 / 1.2))
progression <- ceiling(520 * rexp(n) / (risk * 0.68^active))
withdrawal <- ceiling(rexp(n, 1 / 6000))
data_cut <- as.numeric(as.Date("2025-06-30") - randomised) + 1
people <- data.frame(USUBJID = sprintf("S%03d", 1:n), TRTP = c("Placebo", "Active")[active + 1], AGE = age,
                     SEX = sample(c("F", "M"), n, replace = TRUE), ECOG = ecog,
                     PPROTFL = ifelse(runif(n) < 0.08, "N", "Y"), STARTDT = randomised)
endpoint <- function(code, days) {
  first <- apply(days, 1, which.min)
  length <- apply(days, 1, min)
  cbind(people, PARAMCD = code, ADT = randomised + length - 1, AVAL = length, CNSR = +(first > ncol(days) - 2),
        EVNTDESC = colnames(days)[first])
}
ends <- cbind(Death = death, Withdrew = withdrawal, `Still followed` = data_cut)
save(rbind(endpoint("PFS", cbind(Progression = progression, ends)), endpoint("OS", ends)), "adtte")
