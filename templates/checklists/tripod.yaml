# Each item: our paraphrase of what it asks, where the report answers it, and what the author must still add.
name: TRIPOD+AI
items:
  1, 2:
    asks: A title naming the model, population and outcome, and a summary
    see: [answer]
    to_add: the abstract
  3, 4:
    asks: The clinical setting, intended use, known inequalities, and the aims
  5, 6:
    asks: Sources and dates of the data; setting, eligibility and treatments
  7:
    asks: How the data were prepared and checked
    see: [study]
    to_add: earlier cleaning
  8:
    asks: The outcome and its time horizon
    see: [study]
    to_add: its assessment and blinding
  9:
    asks: The predictors
    see: [table-baseline]
    to_add: their choice and measurement
  10:
    asks: Why the sample was large enough
    see: [prediction]
    to_add: how its size came about
  11:
    asks: How missing data were handled
    see: [study, methods]
  12:
    asks: How the model was built, validated and assessed
    see: [methods, strategy, prediction]
  13, 14:
    asks: Any handling of class imbalance, and of fairness
    see: [by-group]
    to_add: why these groups
  15:
    asks: What the model puts out
    see: [using]
    to_add: any thresholds for action
  16:
    asks: How the development and evaluation data differ
    see: [table-baseline]
    to_add: differences of setting
  17:
    asks: Ethical approval and consent
  18:
    asks: Funding, interests, protocol, registration, and access to data and code
    see: [provenance]
    to_add: all but the software
  19:
    asks: How patients and the public took part
  20:
    asks: The flow of subjects, and who they were
    see: [figure-flow, table-baseline, follow-up]
  21:
    asks: Subjects and events in each analysis
    see: [model, prediction]
  22:
    asks: The whole model, so that others can use it
    see: [using]
  23:
    asks: Performance, with its uncertainty
    see: [prediction, by-group, left-out-centres]
    to_add: results in any other key subgroups
  24:
    asks: Any updating of the model
    see: [recalibration]
  25:
    asks: What the results mean beside other models
    see: [compared, discussion]
  26:
    asks: Limitations
    see: [checks]
    to_add: limits of design and data
  27:
    asks: How the model would be used in care, and what should be studied next
