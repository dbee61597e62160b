"""The bundled sample, `classics.jsonl.xz`: eleven works of English prose, 1796-1920, by seven authors."""

CREDIT = "Public-domain texts from Project Gutenberg's volunteers, by way of the selection in NLTK's data package."
