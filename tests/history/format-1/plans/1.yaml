title: 6-MP in leukaemia
type: rct
data:
  path: data.csv
  id: id
outcome:
  time: time
  unit: weeks
  status: cens
  event:
  - 1
  censored:
  - 0
variables:
  treat:
    type: categorical
    label: Treatment
    levels:
    - control
    - 6-MP
treatment: treat
times:
- 10
