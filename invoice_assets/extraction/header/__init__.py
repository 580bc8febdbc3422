"""The type, number, dates, parties, currency and references of a document."""
