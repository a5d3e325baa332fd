"""Tables, figures and pages. Nothing here changes a result."""
