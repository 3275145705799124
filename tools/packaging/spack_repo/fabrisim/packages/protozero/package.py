from typing import List

from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class Protozero(CMakePackage):
    """A header-only reader of protocol buffers, which Spack's own repository lacks."""

    homepage: str = "https://github.com/mapbox/protozero"
    git: str = "https://github.com/mapbox/protozero.git"

    version("1.8.2", tag="v1.8.2", commit="af2f6e274e0a873a00e34d8c9ab99fca76898047")

    depends_on("c", type="build")
    depends_on("cxx", type="build")

    def cmake_args(self) -> List[str]:
        return [self.define("BUILD_TESTING", False), self.define("WERROR", False)]
