"""The options of each function, for type checkers and editors.

Written by `tools/signatures.py` from the stages' settings, where each option is declared.
"""

from collections.abc import Iterable
from os import PathLike
from typing import Any, Literal, TypedDict

Text = str | PathLike[str]


class AuditOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    seed: int
    alpha_sum: float | None
    beta: float | None
    threads: int | None
    scheduler: Any
    progress: bool


class CheckOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    preset: Literal["default", "paper"]
    language: Text | int | Iterable[Text | int] | None
    page_words: int | None
    min_word_length: int | None
    max_doc_share: float | None
    min_docs: int | None
    min_tokens: int | None
    pretokenized: bool
    phrases: bool
    vocabulary: Any
    passages: bool
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    treatment: str
    keep: Any
    pilot_sweeps: int
    topics: int | None
    seed: int
    threads: int | None
    scheduler: Any
    progress: bool


class CompareOptions(TypedDict, total=False):
    threads: int | None
    progress: bool


class EditOptions(TypedDict, total=False):
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    keep: Any
    pilot_sweeps: int
    threads: int | None
    scheduler: Any
    progress: bool


class EffectsOptions(TypedDict, total=False):
    threads: int | None
    progress: bool
    device: Literal["cpu", "gpu"]


class ExportOptions(TypedDict, total=False):
    threads: int | None
    scheduler: Any
    progress: bool


class FigureOptions(TypedDict, total=False):
    threads: int | None
    scheduler: Any
    progress: bool


class FitOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    preset: Literal["default", "paper"]
    language: Text | int | Iterable[Text | int] | None
    page_words: int | None
    min_word_length: int | None
    max_doc_share: float | None
    min_docs: int | None
    min_tokens: int | None
    pretokenized: bool
    phrases: bool
    vocabulary: Any
    passages: bool
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    treatment: str
    keep: Any
    pilot_sweeps: int
    topics: int | None
    keywords: Any
    sweeps: int | None
    seed: int
    alpha_sum: float | None
    beta: float | None
    optimize_interval: int | None
    burn_in: int | None
    grid: int | None
    device: Literal["cpu", "gpu"]
    threads: int | None
    scheduler: Any
    progress: bool


class InferOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    vocabulary: Any
    threads: int | None
    scheduler: Any
    progress: bool


class PassagesOptions(TypedDict, total=False):
    threads: int | None
    progress: bool


class ReportOptions(TypedDict, total=False):
    threads: int | None
    scheduler: Any
    progress: bool


class ResumeOptions(TypedDict, total=False):
    threads: int | None
    scheduler: Any
    progress: bool


class StudyOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    preset: Literal["default", "paper"]
    language: Text | int | Iterable[Text | int] | None
    page_words: int | None
    min_word_length: int | None
    max_doc_share: float | None
    min_docs: int | None
    min_tokens: int | None
    pretokenized: bool
    phrases: bool
    vocabulary: Any
    passages: bool
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    keep: Any
    pilot_sweeps: int
    keywords: Any
    sweeps: int | None
    seed: int
    alpha_sum: float | None
    beta: float | None
    optimize_interval: int | None
    burn_in: int | None
    grid: int | None
    device: Literal["cpu", "gpu"]
    threads: int | None
    scheduler: Any
    progress: bool


class SubsampleOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    sources: Any
    ids: Any
    preset: Literal["default", "paper"]
    language: Text | int | Iterable[Text | int] | None
    page_words: int | None
    min_word_length: int | None
    max_doc_share: float | None
    min_docs: int | None
    min_tokens: int | None
    pretokenized: bool
    phrases: bool
    vocabulary: Any
    passages: bool
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    treatment: str
    keep: Any
    pilot_sweeps: int
    topics: int | None
    seed: int
    threads: int | None
    scheduler: Any
    progress: bool


class TopicModelOptions(TypedDict, total=False):
    text: str | None
    source: Text | int | Iterable[Text | int] | None
    id: str | None
    time: str | None
    metadata: Any
    encoding: str | None
    skip_bad_files: bool
    preset: Literal["default", "paper"]
    language: Text | int | Iterable[Text | int] | None
    page_words: int | None
    min_word_length: int | None
    max_doc_share: float | None
    min_docs: int | None
    min_tokens: int | None
    pretokenized: bool
    phrases: bool
    vocabulary: Any
    passages: bool
    dedupe: Literal["none", "exact", "near", "passages"]
    stoplist: Any
    stem: str | None
    thin_common: float | None
    treatment: str
    keep: Any
    pilot_sweeps: int
    topics: int | None
    keywords: Any
    sweeps: int | None
    seed: int
    alpha_sum: float | None
    beta: float | None
    optimize_interval: int | None
    burn_in: int | None
    grid: int | None
    device: Literal["cpu", "gpu"]
    threads: int | None
    scheduler: Any
    progress: bool
