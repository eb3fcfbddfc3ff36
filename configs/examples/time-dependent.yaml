# An exposure that changes during follow-up, on (start, stop] rows.
# Data: Stanford heart transplant programme; Crowley and Hu 1977.
title: Heart transplant and death on the waiting list
type: exposure-effect
data: {path: data/heart.csv, id: id}
outcome:
  label: Death
  origin: acceptance into the programme
  entry: start
  time: stop
  unit: days
  status: event
  event: [1]
  censored: [0]
variables:
  transplant: {type: categorical, label: Heart transplant, levels: {0: Not yet, 1: Received}}
  age: {type: continuous, label: Age minus 48, unit: years, per: 10}
  year: {type: continuous, label: Time since the programme began, unit: years}
  surgery: {type: categorical, label: Earlier bypass surgery, levels: {0: No, 1: Yes}}
exposure: transplant
confounders: [age, year, surgery]
modifiers: []
