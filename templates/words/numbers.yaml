# How numbers are shown. Every file in this folder is merged, heading by heading.

flags:
  true: "yes"
  false: "no"

# What stands in place of a number, by reason.
absent:
  default: not estimable
  not_reached: not reached
  small_count: "≤{threshold}"
  curve_stopped: not reached
  hidden: hidden
  withheld: withheld

reasons:
  undefined: the data do not define it
  no_rows: this group lacks the subjects that the estimate needs
  no_events: there are no events
  none_censored: no subject was censored
  one_group: only one group is present
  not_reached: too few have the event during follow-up
  past_follow_up: the time lies beyond the last follow-up
  curve_at_zero: everyone in a group has had the event, so its curve has no standard error
  infinite: the estimate runs to zero or infinity, as when a group has no events
  aliased: it is constant, or fixed by other terms of the model
  not_converged: the fit did not converge
  few_subjects: it would tell of fewer than five subjects
  small_count: a small count is not shown
  curve_stopped: the released curve stops before it
  hidden: it rests on few subjects or events
  withheld: it could tell of one subject, or give a true count

remarks:
  midway: >-
    The time {shown} belongs to a curve that ends exactly on that percentile. It is midway between the curve’s
    arrival there and the last observation. Other programs give the arrival, or no time.
