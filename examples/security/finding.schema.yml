type: object
required: [severity, control, evidence]
additionalProperties: false
properties:
  severity: {enum: [critical, high, medium, low, null]}
  control: {enum: [AC-3, AC-6, AU-2, CP-9, IA-5, SC-7, SC-8, SC-28, null]}
  evidence: {type: [string, "null"]}
