# Writes rows.rds and rows.rda, which hold the rows of tests/inputs.py. Run it in this folder.
start <- as.Date("2020-02-01")
days <- c(10, 20, 30, 1400)
rows <- data.frame(id = 1:4, arm = factor(c("A", "B", "A", "B")), age = c(61.5, 70, NA, 48.25), time = days,
                   status = c(1L, 0L, 1L, 1L), dead = c(TRUE, FALSE, TRUE, TRUE), start = start, stop = start + days,
                   moment = as.POSIXct(paste(start + days, "00:30"), tz = "Asia/Tokyo"),
                   weeks = as.difftime(days / 7, units = "weeks"), town = c("Nîmes", NA, "Köln", "Nîmes"),
                   grade = factor(c("low", "high", NA, "low"), c("low", "high")))
rows$sex <- structure(c(1, 2, 2, 1), labels = c(Male = 1, Female = 2), label = "Sex at birth",
                      class = c("haven_labelled", "vctrs_vctr", "double"))
rows$both <- survival::Surv(rows$time, rows$status)
saveRDS(rows, "rows.rds")
sites <- data.frame(site = 1:2)
note <- "not a data frame"
save(sites, rows, note, file = "rows.rda", compress = "xz")
