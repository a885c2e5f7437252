# What the suite may fail for 2025-11-25, and why. Sampling and logging are not passed on.
server:
  - logging-set-level # Logging.
  - tools-call-with-logging # Logging.
  - tools-call-sampling # Sampling.
