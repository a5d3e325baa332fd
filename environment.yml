# From the top of the checkout: conda env create -f environment.yml
name: patchreid
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python>=3.11,<3.14
  - pip
  - packaging<26
  - pip:
      - .[test]
