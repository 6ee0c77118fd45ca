# Every library but Kokkos, for people without root. See docs/building.md.
name: tonewise
channels: [conda-forge, nodefaults]
dependencies:
  - gxx=12 # Kokkos 3.4 predates later compilers.
  - cmake<4
  - ninja
  - yaml-cpp
  - fmt<11
  - cli11
  - nlohmann_json
  - openssl
  - icu
  - eigen=3.4
  - libmatio
  - hdf5
  - gtest
  - gmock
  - benchmark
  # The rest is for the Python module and the tests.
  - python
  - pip
  - pybind11
  - numpy
  - scipy
  - h5py
  - pyyaml
  - pandas
  - pytest
