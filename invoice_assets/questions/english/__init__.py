"""From a question in English to a typed query: words are tagged as terms, which rules then combine."""
