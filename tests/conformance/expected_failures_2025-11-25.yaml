# What the suite may fail for 2025-11-25, and why. The server declares one capability: tools, with list changes.
server:
  - completion-complete # Completions are not declared.
  - logging-set-level # Logging is not declared: a tool's output goes to the log file.
  - tools-call-with-logging # Logging is not declared: a tool's output goes to the log file.
  - prompts-list # Prompts are not declared.
  - prompts-get-simple # Prompts are not declared.
  - prompts-get-with-args # Prompts are not declared.
  - prompts-get-embedded-resource # Prompts are not declared.
  - prompts-get-with-image # Prompts are not declared.
  - resources-list # Resources are not declared.
  - resources-read-text # Resources are not declared.
  - resources-read-binary # Resources are not declared.
  - resources-templates-read # Resources are not declared.
  - resources-subscribe # Resources are not declared.
  - resources-unsubscribe # Resources are not declared.
  - tools-call-sampling # A tool cannot ask the client's model.
  - tools-call-elicitation # A tool cannot ask the user.
  - elicitation-sep1034-defaults # A tool cannot ask the user.
  - elicitation-sep1330-enums # A tool cannot ask the user.
