# Events that recur, with variances clustered by patient.
# Data: interferon gamma in chronic granulomatous disease; Fleming and Harrington 1991.
title: Interferon gamma and serious infections in chronic granulomatous disease
type: rct
data: {path: data/cgd.csv, id: id}
outcome:
  label: Serious infection
  origin: randomisation
  entry: tstart
  time: tstop
  unit: days
  status: status
  event: [1]
  censored: [0]
  recurrent: true
variables:
  treat: {type: categorical, label: Treatment, levels: {placebo: Placebo, rIFN-g: Interferon gamma}}
  age: {type: continuous, label: Age, unit: years, per: 10}
  inherit: {type: categorical, label: Inheritance, levels: {X-linked: X-linked, autosomal: Autosomal}}
treatment: treat
covariates: [age, inherit]
times: [100, 200, 300]
