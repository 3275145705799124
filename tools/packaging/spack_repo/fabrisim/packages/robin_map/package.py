from spack_repo.builtin.build_systems.cmake import CMakePackage

from spack.package import *


class RobinMap(CMakePackage):
    """A header-only hash map, which Spack's own repository lacks."""

    homepage: str = "https://github.com/Tessil/robin-map"
    git: str = "https://github.com/Tessil/robin-map.git"

    version("1.4.0", tag="v1.4.0", commit="4ec1bf19c6a96125ea22062f38c2cf5b958e448e")

    depends_on("c", type="build")
    depends_on("cxx", type="build")
