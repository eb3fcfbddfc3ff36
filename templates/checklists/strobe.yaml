# Each item: our paraphrase of what it asks, where the report answers it, and what the author must still add.
name: STROBE
items:
  1:
    asks: A title that names the design, and a balanced summary
    see: [answer]
    to_add: the abstract
  2, 3:
    asks: Why the study was done, and its aims and prior hypotheses
  4, 5:
    asks: The design, the setting and the dates
  6:
    asks: Who was eligible, and how they were found and followed
    see: [figure-flow]
    to_add: sources and methods
  7:
    asks: The outcome, exposures, confounders and modifiers
    see: [study, strategy]
    to_add: diagnostic criteria
  8:
    asks: Where each variable came from and how it was measured
  9:
    asks: What was done about bias
    see: [strategy, checks]
    to_add: measures in the design
  10:
    asks: How the size of the study came about
  11:
    asks: How continuous variables were handled
    see: [methods, functional-form]
  12:
    asks: "Statistical methods: confounding, interactions, missing data, losses, sensitivity"
    see: [methods]
  13:
    asks: How many people there were at each stage, and why others left
    see: [figure-flow]
    to_add: earlier stages
  14:
    asks: Who the subjects were, what was missing, and how long they were followed
    see: [table-baseline, follow-up]
  15:
    asks: The events over time
    see: [table-time-to-event, table-main]
  16:
    asks: Crude and adjusted estimates, what was adjusted for and why, and absolute risks
    see: [answer, table-main, strategy, model]
  17:
    asks: Other analyses
    see: [subgroups, checks, further]
  18:
    asks: The main results in brief
    see: [answer]
  19:
    asks: Limitations, with the likely direction and size of bias
    see: [checks]
    to_add: limits of design and data
  20, 21:
    asks: A cautious reading beside other evidence, and how far it carries
    see: [discussion]
  22:
    asks: Who paid, and what part they played
