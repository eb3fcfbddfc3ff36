# (start, stop] rows from tmerge, and landmark cohorts taken from them. Answers for tests/data/test_updates.py.
source("answers.R")

# The rows are many, so each set is compared by its size and by sums that move with any one value.
digest <- function(rows, variables) {
  weight <- rows$id + rows$tstart + 2 * rows$tstop
  sums <- lapply(rows[c("tstart", "tstop", "event", variables)], function(x) sum(x * weight, na.rm = TRUE))
  c(list(rows = nrow(rows)), sums, list(missing = sum(is.na(rows[variables]))))
}
at_landmark <- function(rows, landmark) {
  kept <- rows[rows$tstart <= landmark & rows$tstop > landmark, ]
  last <- rows[!duplicated(rows$id, fromLast = TRUE), ]
  last <- last[match(kept$id, last$id), ]
  transform(kept, tstart = 0, tstop = last$tstop - landmark, event = last$event)
}

baseline <- public_data("pbcseq")
visits <- public_data("pbcseq_visits")
# Gaps, so that a missing measurement is seen to leave the earlier one in force.
visits$albumin[seq(1, nrow(visits), by = 5)] <- NA
measured <- tmerge(baseline[c("id", "age")], baseline, id, event = event(futime, status == 2))
measured <- tmerge(measured, visits, id, bili = tdc(day, bili), albumin = tdc(day, albumin), visits = cumtdc(day))
labs <- c("bili", "albumin", "visits")
answer("measured", "rows", digest(measured, labs))
answer("landmark", "rows", digest(at_landmark(measured, 730), labs))

infections <- subset(public_data("cgd"), status == 1)
followed <- aggregate(tstop ~ id, public_data("cgd"), max)
recurrent <- tmerge(followed["id"], followed, id, tstop = tstop)
recurrent <- tmerge(recurrent, with(infections, data.frame(id, day = tstop)), id,
                    event = event(day), earlier = cumtdc(day), ever = tdc(day))
answer("recurrent", "rows", digest(recurrent, c("earlier", "ever")))

write_answers("rows")
