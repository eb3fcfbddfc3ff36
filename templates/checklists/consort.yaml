# Each item: our paraphrase of what it asks, where the report answers it, and what the author must still add.
name: CONSORT 2025
items:
  1:
    asks: A title that says the trial was randomised, and a structured summary
    see: [answer]
    to_add: the abstract
  2–5:
    asks: Registration, access to the protocol and data, funding and competing interests
  6–8:
    asks: Why the trial was needed, its aims, and how patients and the public took part
  9:
    asks: The design, the allocation ratio and the hypothesis framework
  10:
    asks: What changed after the trial began, and why
    see: [changes]
    to_add: changes to the protocol
  11–13:
    asks: Where it ran, who could enter, and what each arm received
  14:
    asks: How the outcome was defined and measured
    see: [study]
    to_add: its assessment
  15, 27:
    asks: How harms were assessed, and which occurred
  16:
    asks: How the size was chosen; interim analyses and stopping rules
    see: [monitoring]
    to_add: how the size was chosen
  17–20:
    asks: How the allocation was generated, concealed and carried out; who was blinded
  21a, 21d:
    asks: The statistical methods, for the main and any further analyses
    see: [methods]
    to_add: which were planned
  21b, 21c:
    asks: Who counts in each analysis, and how missing data were handled
    see: [study, methods]
  22:
    asks: The flow of participants, with losses and exclusions
    see: [figure-flow]
    to_add: numbers screened and treated
  23:
    asks: When recruitment and follow-up took place, and why they ended
    see: [follow-up]
    to_add: dates and reasons
  24:
    asks: What was really delivered in each arm, and other care
  25:
    asks: Each arm at baseline
    see: [table-baseline]
  26:
    asks: Numbers analysed, each arm’s result, and the effect with its precision
    see: [answer, table-time-to-event, table-differences]
  28:
    asks: "Other analyses: adjusted, subgroup and sensitivity"
    see: [adjusted, subgroups, further, analyses]
  29:
    asks: What the results mean beside other evidence
    see: [discussion]
  30:
    asks: Bias, imprecision and how far the results carry
    see: [checks]
    to_add: limits of design and conduct
