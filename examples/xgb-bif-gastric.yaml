# XGB-BIF's gastric tumours and paired normal tissue. In this folder:
#   omicsweep fetch GSE184336 -o GSE184336.zarr
#   omicsweep run xgb-bif-gastric.yaml -o gastric-run
# This has not been run on the real series: check the columns with `omicsweep info`.
preset: xgb-bif
datasets:
  GSE184336:
    matrix: GSE184336.zarr
    label: tissue
    group: {column: title, pattern: '(\d+)'}      # a patient's pair must stay in one fold
