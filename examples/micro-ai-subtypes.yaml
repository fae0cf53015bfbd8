# MICRO-AI's gastric and ovarian series. In this folder:
#   omicsweep fetch GSE62254 -o GSE62254.zarr
#   omicsweep fetch GSE9891 -o GSE9891.zarr
#   omicsweep run micro-ai-subtypes.yaml -o subtypes-run
# This has not been run on the real series: check the columns with `omicsweep info`.
preset: micro-ai
datasets:
  GSE62254:
    matrix: GSE62254.zarr
    samples: gastric-subtypes.csv     # you supply it: GSM ids and the study's four subtypes
    label: subtype
  GSE9891:
    matrix: GSE9891.zarr
    label: type                       # malignant, or of low malignant potential
