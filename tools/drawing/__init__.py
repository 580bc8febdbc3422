"""Documents to fit the model on, drawn as positioned lines whose roles are known."""
