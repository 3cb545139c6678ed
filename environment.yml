# What building npupipe needs, on any Linux and without root. Activate the environment, and then run `make`.
name: npupipe
channels: [conda-forge]
dependencies:
  - cmake=3
  - git
  - gxx=14
  - make
  - ninja
  - pip
  - python
  - scikit-build-core

  - cli11=2.3
  - fmt=12
  - libarchive
  - libboost-headers=1.90
  - libdeflate
  - libsqlite
  - prometheus-cpp
  - simdjson=4
  - yaml-cpp
