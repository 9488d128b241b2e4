"""The runner's worker for kernels that were given as callables. It takes the arguments of
dtcheck.backends.host, and finds the kernels in the file that DTCHECK_KERNELS numbers."""

import os
import sys
from types import ModuleType

from dtcheck.api import shipping, tensors
from dtcheck.api.errors import Error
from dtcheck.backends import host, loader, names


def load(backend: str, _built_in: object) -> ModuleType:
    try:
        kernels = tensors.on_numpy(shipping.load(int(os.environ.pop("DTCHECK_KERNELS"))))
    except Error as error:
        raise loader.LoadError(str(error)) from error
    module = names.Given(backend)
    vars(module).update(kernels.attributes, **kernels.functions)
    return module


if __name__ == "__main__":
    sys.exit(host.main(sys.argv[1:], load))
