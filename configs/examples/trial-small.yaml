# The shortest study: a small trial with a treatment and nothing else.
# Data: 6-mercaptopurine in leukaemia; Freireich et al. 1963.
title: 6-mercaptopurine and relapse in acute leukaemia
type: rct
data: {path: data/gehan.csv}
outcome:
  label: Relapse
  origin: the start of remission
  time: time
  unit: weeks
  status: cens
  event: [1]
  censored: [0]
variables:
  treat: {type: categorical, label: Treatment, levels: {control: Placebo, 6-MP: 6-mercaptopurine}}
treatment: treat
