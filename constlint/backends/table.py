"""The table of backends. A new one is a file with a class that fits `Backend`, and a line here."""

from constlint.records.frozen import frozen


@frozen
class BackendEntry:
    path: str  # module:opener in this folder, imported only when a judge of its kind is opened
    reads_files: bool  # so that MODEL may be a folder


BACKENDS = {
    "hf": BackendEntry("embedded.backend:EmbeddedBackend", reads_files=True),
    "vllm": BackendEntry("vllm_backend:VllmBackend", reads_files=True),
    "openai": BackendEntry("remote.backend:open_openai", reads_files=False),
    "anthropic": BackendEntry("remote.backend:open_anthropic", reads_files=False),
}
JUDGE_FORMS = " or ".join(", ".join(f"{kind}:MODEL" for kind in BACKENDS).rsplit(", ", 1))
