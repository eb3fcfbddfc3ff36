# Phrases of the audit trail's pages.

estimates:
  hr: hazard ratio
  time_ratio: time ratio
  concordance: Harrell's C

entries:
  run: Run
  skipped: Skipped, nothing changed
  lock: Plan locked
  refused: "Failed: the study or data were refused"
  error: "Failed: an error"
  interrupted: "Failed: interrupted"
  author: Signed as author
  review: Signed as reviewed
  approval: Signed as approved

batch_statuses:
  done: Done
  unchanged: Unchanged
  refused: Refused
  error: Error

# The subject of a decision or verdict that flipped, and its outcomes. Any other is shown by its own name.
flip_rules:
  interval: Interval of the ratio
  final_model: Final model
  log_log: Log(−log) curves

flip_outcomes:
  above: wholly above 1
  below: wholly below 1
  across: includes 1
  unknown: not estimable
  in: included
  failed: failed
