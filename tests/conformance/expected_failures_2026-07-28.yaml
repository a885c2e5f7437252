# What the suite may fail for 2026-07-28, and why. Sampling and the tasks extension are not passed on.
server:
  - input-required-result-basic-sampling # Sampling.
  - input-required-result-multiple-input-requests # Sampling: one of its three requests must be for that.
  - input-required-result-capability-check # Sampling: its client declares nothing else, and must be asked.
  - tasks-lifecycle # Tasks.
  - tasks-capability-negotiation # Tasks.
  - tasks-wire-fields # Tasks.
  - tasks-request-state-removal # Tasks.
  - tasks-mrtr-input # Tasks.
  - tasks-request-headers # Tasks.
  - tasks-dispatch-and-envelope # Tasks.
  - tasks-required-task-error # Tasks.
  - tasks-mrtr-composition # Tasks.
