# Everything that the build needs, for a machine where you are not root: see docs/install.md.
name: bmplab
channels:
  - conda-forge
dependencies:
  - gxx_linux-64=16
  - gxx=16
  - cmake>=4.4
  - make
  - ninja
  - pkg-config
  - bubblewrap
  - elfutils
  - libboost-devel
  - libexif
  - libhwy
  - libjpeg-turbo
  - liblzma-devel  # pkg-config asks for it on behalf of elfutils
  - libpng
  - nlohmann_json
  - zlib
  - python>=3.11
  - matplotlib-base
  - numpy
  - pillow
  - pytest
  - scipy
  - zip
