# Age as the time scale: each resident is at risk only from moving in.
# Data: residents of Channing House; Hyde 1980.
title: Sex and death in a retirement home
type: exposure-effect
data:
  path: data/channing.csv
  id: obs
  keep:
    # So few entered this young that two deaths among them would take the men's curve to zero.
    - {column: ageentry, min: 816, reason: Moved in before the age of 68}
outcome:
  label: Death
  origin: birth
  entry: ageentry
  time: age
  unit: months
  status: death
  event: [1]
  censored: [0]
variables:
  gender: {type: categorical, label: Sex, levels: {2: Female, 1: Male}}
exposure: gender
times: [960, 1020, 1080]  # ages 80, 85 and 90
