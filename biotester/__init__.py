"""Scores NLP and biomedical models. `__init__.pyi` lists the public names, each of which loads on first use."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__.remove("seqeval")  # `from biotester import *` must not hide the package of that name
