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
