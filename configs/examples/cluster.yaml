# Two eyes of each patient, one treated: robust variances throughout.
# Data: Diabetic Retinopathy Study; Huster et al. 1989.
title: Laser treatment and loss of vision in diabetic retinopathy
type: rct
data: {path: data/retinopathy.csv}
outcome:
  label: Loss of vision
  origin: treatment
  time: futime
  unit: months
  status: status
  event: [1]
  censored: [0]
variables:
  trt: {type: categorical, label: Treatment of the eye, levels: {0: No treatment, 1: Laser}}
  type: {type: categorical, label: Onset of diabetes, levels: {juvenile: Juvenile, adult: Adult}}
  risk: {type: continuous, label: Risk score of the eye}
treatment: trt
covariates: [type, risk]
subgroups: [type]
cluster: id
times: [12, 36, 60]
