title: A stratified trial
type: rct
data: {path: ../examples/data/veteran.csv}
outcome: {time: time, unit: days, status: status, event: [1], censored: [0]}
variables:
  trt: {type: categorical, levels: [1, 2]}
  celltype: {type: categorical}
treatment: trt
strata: [celltype]
times: [100]
